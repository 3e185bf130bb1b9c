"""What `snakemake publish` ships: the figures that are computed, and the cubes behind them."""

from pathlib import Path
from typing import Any

from risloc.config.methods import short_name
from risloc.errors import RislocError
from risloc.plan.cost import unfinished
from risloc.plan.figures import Plan
from risloc.plan.job import Job, ancestry
from risloc.store.code import code_digest
from risloc.store.published import MANIFEST, PUBLISHED, REDRAWN, WEIGHTS, read_manifest

QUICK_RULES = {"summarise_results", "judge_claims", "plot_sweep", "draw_picture"}
KEPT_RULES = {"evaluate_method", "tune_hyperparameters"}  # whether or not a figure needs them


def _redrawing(job: Job) -> list[Job]:
    """The jobs that make `job` again, in turn. A dataset is too large to ship."""
    sources = job.inputs.values()
    if job.rule not in QUICK_RULES or any(source.rule == "generate_dataset" for source in sources):
        return []
    return [step for source in sources for step in _redrawing(source)] + [job]


def _sources(steps: list[Job]) -> list[Job]:
    """What `steps` read and don't make."""
    return [source for job in steps for source in job.inputs.values() if source not in steps]


def computed(plan: Plan) -> list[str]:
    """The figures that have their cubes, and need no more than summarising and drawing."""

    def rules_to_run(figure: Job) -> set[str]:
        return {job.rule for job in unfinished([figure, *_sources(_redrawing(figure))])}

    return [name for name in plan.reachable() if rules_to_run(plan.figure(name)) <= QUICK_RULES]


def _order(stage: str, output: Path, settings: dict[str, Any]) -> dict[str, Any]:
    code = (f"risloc.stages.{stage}",)
    fixed = {"code": code, "code_digest": code_digest(code), "inputs": {}}
    return fixed | {"outputs": [str(output)], "settings": settings}


def redrawing_order(processes: int) -> dict[str, Any]:
    return _order("redraw_published", REDRAWN, {"processes": processes})


def publishing_order(plan: Plan, names: list[str]) -> dict[str, Any]:
    """Of the job that publishes the figures `names`."""
    settings, points = plan.settings, plan.points
    folder = PUBLISHED / settings.preset
    before = read_manifest(folder)["figures"] if (folder / MANIFEST).exists() else {}
    if lost := [name for name in before if name not in names]:
        raise RislocError(
            f"{folder} holds {', '.join(lost)}, which these settings have not built. "
            "Build them first, or delete that folder."
        )

    steps = {name: _redrawing(plan.figure(name)) for name in names}
    needed = {source.path for jobs in steps.values() for source in _sources(jobs)}
    reached = ancestry([plan.figure(name) for name in plan.reachable()])
    coming = set(unfinished([plan.figure(name) for name in names]))
    finished = {p: job for p, job in reached.items() if Path(p).exists() or job in coming}
    kept = {p for p, job in finished.items() if job.rule in KEPT_RULES} | needed
    if not any(reached[path].rule == "evaluate_method" for path in kept):
        raise RislocError("nothing has been evaluated with these settings; build a figure first")

    shipped = {
        output: name + Path(output).suffix for name in names for output in plan.figure(name).outputs
    }
    for method in filter(points.is_trained, settings.methods):
        path = points.model(settings, method, settings.seeds[0]).path
        if path in finished:
            shipped[path] = f"{WEIGHTS}/{short_name(method)}.nc"
    contents = {
        "shipped": shipped,
        "archived": sorted(kept - shipped.keys()),
        "figures": {name: [job.order() for job in jobs] for name, jobs in steps.items()},
    }
    return _order("publish_results", folder / MANIFEST, contents)
