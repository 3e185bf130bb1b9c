"""Signals, a full disk, damaged files, and edits under a waiting job."""

import os
import resource
import shutil
import signal

import pytest
from support import wait_for


def order_of(project, result):
    return f".snakemake/risloc/{result.parent.name}/{result.stem}.json"


def rebuild(project, pattern):
    """Deletes a result, and returns it with its contents and the command of its job."""
    result = project.one(pattern)
    contents = project.contents(result)
    result.unlink()
    return result, contents, ("-m", "risloc.stages", order_of(project, result))


@pytest.mark.parametrize(
    ("pattern", "sent"),
    [
        ("results/models/proposed_*nris12*.nc", signal.SIGKILL),
        ("results/search/*.nc", signal.SIGTERM),
        ("results/evaluations/bcrlb_*nris12*.nc", signal.SIGINT),
    ],
    ids=["training", "search", "evaluation"],
)
def test_a_stopped_job_resumes_to_the_same_numbers(project, pattern, sent):
    result, contents, command = rebuild(project, pattern)
    project.env["RISLOC_CHECKPOINT_SECONDS"] = "0"
    job = project.start(*command)
    wait_for(result.with_suffix(".checkpoint").exists)
    os.killpg(job.pid, sent)
    assert "Traceback" not in job.communicate()[0]
    assert not result.exists()
    assert "resuming from" in project.run(*command)
    assert project.contents(result) == contents
    result.unlink()  # as Snakemake does, if it is stopped before it sees the job end
    assert "resuming from" in project.run(*command)
    assert project.contents(result) == contents


def test_a_killed_workflow_on_one_core_ends_as_an_unbroken_one_on_two(project, built):
    for folder in ("results", "figures", ".snakemake"):
        shutil.rmtree(project.path / folder)
    project.env["RISLOC_CHECKPOINT_SECONDS"] = "0"
    command = project.workflow("figures/fig7.pdf", "--cores", "1")
    run = project.start(*command)
    wait_for(lambda: list(project.path.glob("results/models/*.checkpoint")))
    os.killpg(run.pid, signal.SIGKILL)
    run.communicate()
    project.snakemake("--unlock")
    assert "resuming from" in project.run(*command)
    assert project.contents("figures/fig7.pdf") == built.contents("figures/fig7.pdf")
    assert not list(project.path.glob("results/*/*.checkpoint"))


@pytest.mark.parametrize("pattern", ["results/datasets/*nris8*.nc", "results/plots/fig6-*.pdf"])
def test_a_full_disk_leaves_no_result(project, pattern):
    result, _, command = rebuild(project, pattern)
    job = project.start(
        *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
    )
    output = job.communicate()[0]
    assert job.returncode == 1
    assert output.splitlines()[-1].startswith("risloc: ")
    assert not result.exists()
    assert not list(result.parent.glob("*.partial"))


def test_a_damaged_cube_is_named_and_can_be_rebuilt_as_told(project, built):
    cube = project.one("results/evaluations/ue_only_*nris8*.nc")
    cube.write_bytes(cube.read_bytes()[:-2000])
    again = ("figures/fig6.pdf", "--cores", "1", "--config", "methods=[ue_only]")
    message = f"{cube.relative_to(project.path)} is damaged. Rebuild it: delete it"
    assert message in project.snakemake(*again, status=1)
    cube.unlink()
    project.snakemake(*again)
    assert project.contents(cube) == built.contents(cube.relative_to(project.path))


def test_a_waiting_job_ignores_edited_settings_and_refuses_edited_code(project):
    result, contents, command = rebuild(project, "results/test_scenes/*.nc")
    (project.path / "config.yaml").write_text("scene_seed: 5")
    project.run(*command)
    assert project.contents(result) == contents
    result.unlink()
    project.edit_source("scenario/scenes.py", lambda text: text.replace("0.05", "0.04"))
    assert "the source has changed" in project.run(*command, status=1)
    assert not result.exists()
