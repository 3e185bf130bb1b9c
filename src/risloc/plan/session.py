"""What the rules ask of the plan.

The process that a user starts plans every job, and writes each one's order to a file before any
runs. A cluster job reads that file alone, so later edits to the settings can't reach it.
"""

import json
import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.settings.enums import RerunTrigger

from risloc.config.loading import Layer, read_entries
from risloc.errors import RislocError
from risloc.plan.cost import announcement, unfinished
from risloc.plan.figures import Plan
from risloc.plan.job import FOLDERS, Job, ancestry
from risloc.plan.publication import computed
from risloc.plan.request import describe, project_settings
from risloc.store.files import write_bytes
lazy from risloc.store.cube import read_winner

SCRATCH = Path(".snakemake/risloc")
TIME_MARGIN = 3  # a cluster's cores may be slower


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Snakemake would wrap any exception in a traceback or a dump of its own."""
    try:
        yield
    except RislocError as error:
        print(f"risloc: {error}", file=sys.stderr, flush=True)
        os._exit(1)


def _check_command_line(arguments: list[str]) -> None:
    """Of a repeated option or key, Snakemake keeps the last and says nothing."""
    options = [argument.split("=")[0].removesuffix("s") for argument in arguments]
    for names in (("--configfile",), ("--config", "-C")):
        if sum(option in names for option in options) > 1:
            raise RislocError(f"{names[0]}: give it once, followed by all its values")
    for place, argument in enumerate(arguments):
        if argument in ("--config", "-C"):
            read_entries(
                takewhile(lambda text: "=" in text and text[0] != "-", arguments[place + 1 :])
            )


def stage_command(order_file: Path) -> list[str]:
    return [sys.executable, "-m", "risloc.stages", str(order_file)]


class Session:
    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        self.remote = workflow.remote_exec
        self.names: list[str] = []
        if self.remote:
            return
        with one_line_errors():
            _check_command_line(sys.argv)
            given = workflow.config_settings
            layers: list[Layer] = [*given.configfiles, dict(given.config or {})]
            settings = project_settings(Path(), layers)
            self.request = describe(Path(), layers, settings)
            self.plan = Plan(settings)
            search = self.plan.points.search
            if search and Path(search.path).exists():
                self.plan = Plan(settings, read_winner(Path(search.path)))
            self.names = self.plan.names

    def _figures(self, target: str) -> list[str]:
        """The figures that must be planned for a target."""
        stem = os.path.relpath(os.path.splitext(target)[0], "figures")  # noqa: PTH122
        if stem in self.names:
            return [stem]
        if target.startswith("results/"):
            return self.plan.reachable()
        if target == "publish":
            return computed(self.plan)
        return (self.plan.groups | {"published": []}).get(target, self.plan.groups["all"])

    @cached_property
    def asked(self) -> set[str]:
        """The user's targets. Snakemake knows those once it builds its DAG."""
        return {os.path.relpath(target) for target in self.workflow.dag_settings.targets or ["all"]}

    @cached_property
    def asked_figures(self) -> list[str]:
        return sorted({name for target in self.asked for name in self._figures(target)})

    @cached_property
    def goals(self) -> list[Job]:
        """The jobs that the user's targets stand for."""
        # A result's name tells what made it, and it appears by rename, so it is never outdated or
        # incomplete. Snakemake's own records could only throw finished work away.
        self.workflow.dag_settings.rerun_triggers = frozenset([RerunTrigger.MTIME])
        self.workflow.dag.ignore_incomplete = True

        with one_line_errors():
            goals = [self.plan.figure(name) for name in self.asked_figures]
        if self.asked <= (jobs := ancestry(goals)).keys():
            goals = [jobs[target] for target in self.asked]
        if "claims" in self.asked_figures:
            page = Path(self.plan.figure("claims").path).with_suffix(".rst")
            self.workflow.config["verdicts"] = page.read_text("utf-8") if page.exists() else ""
        if pending := unfinished(goals):
            print(announcement(pending, self.plan.settings.preset), file=sys.stderr, flush=True)
        return goals

    @cached_property
    def jobs(self) -> dict[tuple[str, str], Job]:
        return {(job.rule, job.name): job for job in ancestry(self.goals).values()}

    def order_file(self, rule: str, name: str) -> Path:
        return SCRATCH / FOLDERS[rule] / f"{name}.json"

    def order(self, rule: str, name: str) -> dict[str, Any]:
        if self.remote:
            return json.loads(self.order_file(rule, name).read_bytes())
        with one_line_errors():
            if (rule, name) not in self.jobs:
                raise RislocError(f"{name}: these settings and this code lead to no such result")
        return self.jobs[rule, name].order()

    def write_orders(self, others: dict[Path, dict[str, Any]]) -> None:
        """Hands every planned job its settings. `others` are orders by their files."""
        trainings = [job for job in unfinished(self.goals) if {"search", "base"} & set(job.inputs)]
        shared = {"request": self.request, "waiting_seconds": sum(job.seconds for job in trainings)}
        planned = {self.order_file(*key): job.order() for key, job in self.jobs.items()}
        for file, order in (planned | others).items():
            write_bytes(file, json.dumps(order | shared).encode())

    def drop_checkpoints(self) -> None:
        """Only now: Snakemake deletes a job's result if it is stopped just after writing it."""
        for job in () if self.remote else self.jobs.values():
            if Path(job.path).exists():
                Path(job.path).with_suffix(".checkpoint").unlink(missing_ok=True)

    def inputs(self, rule: str) -> Callable[[Any], dict[str, Any]]:
        """Inputs by name. Their names hold their digests, so their file times mean nothing.

        A finished job doesn't list an input that is gone: rebuilding that would run the job again.
        """

        def of(wildcards: Any) -> dict[str, Any]:
            order = self.order(rule, wildcards.name)
            paths = order["inputs"]
            if (
                all(map(os.path.exists, order["outputs"]))
                and not self.workflow.dag_settings.forceall
            ):
                paths = {name: path for name, path in paths.items() if Path(path).exists()}
            named = {name: ancient(path) for name, path in paths.items() if name != path}
            return named | {"cubes": [ancient(path) for path in paths if path not in named]}

        return of

    def command(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: stage_command(self.order_file(rule, wildcards.name))

    def resources(self, rule: str) -> dict[str, Callable[..., int]]:
        """Memory and minutes from the job's size, and a GPU if it uses one. A retry gets more."""

        def mem_mb(wildcards: Any, attempt: int) -> int:
            return math.ceil(self.order(rule, wildcards.name)["memory_mb"] * (1 + attempt) / 2)

        def runtime(wildcards: Any, attempt: int) -> int:
            minutes = self.order(rule, wildcards.name)["seconds"] / 60
            return math.ceil(attempt * (5 + TIME_MARGIN * minutes))

        def gpu(wildcards: Any) -> int:
            return int(self.order(rule, wildcards.name)["settings"].get("device") == "cuda")

        return {"mem_mb": mem_mb, "runtime": runtime, "gpu": gpu}

    def targets(self, group: str = "all") -> list[str]:
        names = [] if self.remote else self.plan.groups[group]
        return [f"figures/{name}{'.md' if name == 'claims' else '.pdf'}" for name in names]
