"""Installation outside the checkout, and a real cluster."""

import json
import re
import subprocess
import sys
import sysconfig
import venv

import pytest
from cluster import ask, slurm_cluster
from support import ROOT, Project, wait_for

import risloc

pytestmark = pytest.mark.system
FIGURE = "figures/fig6.pdf"


def install(folder, requirement):
    """The Python of a new environment that has its own risloc, and borrows our dependencies."""
    venv.create(folder, symlinks=True)
    python, packages = folder / "bin/python", next(folder.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
    ]
    subprocess.run([*pip, requirement], check=True, capture_output=True)
    where = subprocess.check_output(
        [python, "-c", "import risloc; print(risloc.__file__)"], text=True, cwd=folder
    )
    assert where.startswith(str(folder))
    assert not risloc.__file__.startswith(str(folder))
    assert (folder / "bin/risloc").exists()
    return python


def own_record(project):
    chain = json.loads(project.risloc("provenance", FIGURE, "--json"))
    return chain["records"][chain["root"]]


def test_init_overwrites_nothing(tmp_path):
    project = Project.new(tmp_path / "my study")
    (project.path / "config.yaml").write_text("seeds: [4]")
    (project.path / "Snakefile").unlink()
    assert "kept   config.yaml" in project.risloc("init", ".")
    assert (project.path / "config.yaml").read_text() == "seeds: [4]"
    assert (project.path / "Snakefile").read_bytes() == (ROOT / "Snakefile").read_bytes()


def test_an_install_from_git_builds_the_figure_and_names_its_commit(tmp_path):
    project = Project.new(tmp_path / "my study", install(tmp_path / "env", f"git+{ROOT.as_uri()}"))
    project.snakemake(FIGURE, "--cores", "2", "--config", "methods=[ue_only]", "axes={n_ris: [12]}")
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    assert own_record(project)["commit"] == head


def test_a_wheel_on_a_cluster_with_a_cancelled_job_gets_a_local_runs_numbers(built, tmp_path):
    with slurm_cluster() as cluster:
        build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
        subprocess.run(build, check=True, capture_output=True)
        project = Project.new(
            tmp_path / "my study", install(tmp_path / "env", next(tmp_path.glob("*.whl")))
        )
        assert list((tmp_path / "env").rglob("risloc/weights/draft/proposed.nc"))
        project.env |= cluster | {"RISLOC_CHECKPOINT_SECONDS": "0"}
        log = tmp_path / "snakemake.log"
        with log.open("w") as file:
            run = project.start(*project.workflow("--profile", "slurm", FIGURE), stdout=file)
        try:
            wait_for(
                lambda: (
                    run.poll() is not None or list(project.path.glob("results/search/*.checkpoint"))
                ),
                600,
            )
            job = re.search(r"SLURM jobid (\d+) .*rule_tune_hyperparameters", log.read_text())
            assert job, log.read_text()
            ask(cluster, "scancel", job[1])
            limits = ask(cluster, "scontrol", "show", "job", job[1])
            (project.path / "config.yaml").write_text("scene_seed: 5")  # under the waiting jobs
            assert run.wait(1500) == 0, log.read_text()
        finally:
            run.kill()
    assert re.search(r"TimeLimit=00:0[5-9]:00", limits)
    assert re.search(r"MinMemoryNode=1\d\d\dM", limits)
    assert "resuming from" in project.one("logs/search/*.log").read_text()
    assert project.contents(FIGURE) == built.contents(FIGURE)
    assert "rule_plot_sweep" not in log.read_text()  # it ran locally
    assert (own_record(project)["version"], own_record(project)["commit"]) == ("0.1.0", None)
