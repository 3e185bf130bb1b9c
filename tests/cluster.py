"""A real one-node Slurm cluster on loopback."""

import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support import wait_for

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=debug Nodes=ALL Default=YES State=UP
"""


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def ask(env, *command):
    return subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, check=False
    ).stdout


@contextmanager
def slurm_cluster():
    """Yields the environment variables that point Slurm's commands at it."""
    if not (shutil.which("slurmctld") and shutil.which("munged") and os.geteuid() == 0):
        reason = "the cluster test needs root, and Debian's slurm-wlm and munge"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        folder.chmod(0o755)
        for name in ("state", "spool", "bin"):
            (folder / name).mkdir()
        (key := folder / "munge.key").write_bytes(os.urandom(1024))
        key.chmod(0o400)
        settings = folder / "slurm.conf"
        settings.write_text(CONFIGURATION.format(folder=folder, ports=[_free_port(), _free_port()]))
        # Snakemake drops SLURM_CONF inside a job; a real cluster has its file in the default place.
        srun = f'#!/bin/sh\nSLURM_CONF={settings} exec {shlex.quote(shutil.which("srun"))} "$@"\n'
        (folder / "bin/srun").write_text(srun)
        (folder / "bin/srun").chmod(0o755)
        env = {"SLURM_CONF": str(settings), "PATH": f"{folder}/bin:{os.environ['PATH']}"}

        def daemon(*command):
            log = stack.enter_context((folder / f"{command[0]}.out").open("w"))
            process = subprocess.Popen(command, env=os.environ | env, stdout=log, stderr=log)
            stack.callback(process.wait, 60)
            stack.callback(process.terminate)

        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        daemon("munged", "--foreground", "--force", f"--socket={folder}/munge.sock", *files)
        wait_for((folder / "munge.sock").exists, 30)
        daemon("slurmctld", "-D", "-c")
        daemon("slurmd", "-D", "-N", "localhost")
        wait_for(lambda: "idle" in ask(env, "sinfo", "--noheader", "--format=%T"), 60)
        stack.callback(ask, env, "scancel", "--partition=debug")
        yield env
