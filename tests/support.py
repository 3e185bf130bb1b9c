"""Drives the workflow and the command line as a user does."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import torch

import risloc
from risloc.scenario.scenes import draw_phases
from risloc.store.reading import read_any_chain

ROOT = Path(__file__).parents[1]
SMOKE = ROOT / "tests" / "smoke.yaml"
RISLOC = ("-c", "from risloc.cli import main; main()")


def random_design(channel, rng, count):
    """RIS states, BS beams, UE beams and sensing beams."""
    layout = channel.layout
    groups = (layout.tunable, layout.bs, layout.ue_shape, layout.bs)
    return [channel.tensor(draw_phases(rng, count, len(group))) for group in groups]


def tensors(scenes):
    return torch.tensor(scenes.pose), torch.tensor(scenes.scatterers)


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Project:
    def __init__(self, path, python=sys.executable):
        self.path, self.python, self.env = path, str(python), dict(os.environ)

    @classmethod
    def new(cls, path, python=sys.executable):
        subprocess.run(
            [python, *RISLOC, "init", path], check=True, capture_output=True, cwd=path.parent
        )
        shutil.copy(SMOKE, path)
        return cls(path, python)

    def copy(self, path):
        shutil.copytree(self.path, path, copy_function=shutil.copy)  # with new file times
        return Project(path, self.python)

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [self.python, *map(str, arguments)],
            cwd=self.path,
            env=self.env,
            text=True,
            start_new_session=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options,
        )

    def run(self, *arguments, status=0):
        process = self.start(*arguments)
        output = process.communicate(timeout=900)[0]
        assert process.returncode == status, output
        return output

    def workflow(self, *arguments, files=("smoke.yaml",)):
        return ["-m", "snakemake", *arguments, *(["--configfile", *files] if files else [])]

    def snakemake(self, *arguments, files=("smoke.yaml",), status=0):
        return self.run(*self.workflow(*arguments, files=files), status=status)

    def risloc(self, *arguments, status=0):
        return self.run(*RISLOC, *arguments, status=status)

    def planned(self, *arguments, files=("smoke.yaml",)):
        """The first output of each job of a dry run, by rule."""
        output = self.snakemake(*arguments, "--dry-run", files=files)
        jobs = {}
        for rule, body in re.findall(
            r"^(?:local)?rule (\w+):\n((?:    .*\n)+)", output, re.MULTILINE
        ):
            if "output: " in body:
                jobs.setdefault(rule, []).append(re.search(r"output: ([^,\n]+)", body)[1])
        return jobs

    def counts(self, *arguments, **options):
        return Counter(
            {rule: len(jobs) for rule, jobs in self.planned(*arguments, **options).items()}
        )

    def edit_source(self, module, edit):
        """Runs from a copy of the package, in which `edit` has changed one module's text."""
        package = self.path.parent / "source" / "risloc"
        if not package.exists():
            shutil.copytree(Path(risloc.__file__).parent, package)
        self.env["PYTHONPATH"] = str(package.parent)
        file = package / module
        file.write_text(edit(file.read_text("utf-8")), "utf-8")

    def one(self, pattern):
        (path,) = self.path.glob(pattern)
        return path

    def contents(self, name):
        """The content digest of every file behind a figure or a cube."""
        chain = read_any_chain(self.path / name, check=True)
        return {path: record["content"] for path, record in chain["records"].items()}
