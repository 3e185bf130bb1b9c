"""What a run is about to cost."""

from pathlib import Path

from risloc.plan.job import Job

CHEAPER = {
    "paper": "Cheaper: --config preset=draft (a tenth of the training) or preset=quick (minutes).",
    "draft": "Cheaper: --config preset=quick (minutes).",
    "quick": "This is the cheapest preset; draft and paper train for longer.",
}


def unfinished(targets: list[Job]) -> list[Job]:
    """The jobs that must run for `targets`. A finished job needs none of its inputs."""
    seen, missing, pending = set(), [], list(targets)
    while pending:
        job = pending.pop()
        if job.path not in seen and not all(Path(output).exists() for output in job.outputs):
            missing.append(job)
            pending += job.inputs.values()
        seen.add(job.path)
    return missing


def duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{seconds / 60:.0f} minutes"


def announcement(jobs: list[Job], preset: str) -> str:
    tests = sum(job.episodes for job in jobs if job.rule == "evaluate_method")
    training = sum(job.episodes for job in jobs) - tests
    seconds = sum(job.seconds for job in jobs)
    return (
        f"Preset {preset}: {len(jobs):,} jobs to compute, {training:,} training and {tests:,} test "
        f"episodes, roughly {seconds / 3600:.2f} core-hours ({duration(seconds)} on one core). "
        + CHEAPER[preset]
    )
