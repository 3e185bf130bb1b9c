"""The plan: for each name under figures/, the job that makes it."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from string import ascii_lowercase
from typing import Any

from risloc.config.loading import changed
from risloc.config.methods import method_entry, short_name
from risloc.config.settings import Settings, TrainingSettings
from risloc.config.sweeps import Changes, Sweep, extension_sweeps, own_sweeps, paper_sweeps
from risloc.errors import RislocError
from risloc.plan.job import Job
from risloc.plan.points import Points, dataset

MAX_JOBS = 20_000
PAPER_EPISODES = TrainingSettings().epochs * TrainingSettings().episodes_per_epoch
CAPTIONS = {
    "claims": "The verdicts on the paper's claims, as on the report's first page.",
    "fig1": "The room, from the reference dataset, with the SOs of three validation scenes.",
    "fig2": "The proposed method: one frame of the closed loop.",
    "extra/learning_curves": "Validation errors during training, at the reference point.",
    "extra/error_map": "Median position error by where the UE stands, at the reference point.",
    "extra/field": "The field of the BS beam under the learned design, in the first test episode.",
    "extra/posterior": "The BCRLB baseline's posterior of the position, in the first test episode.",
}


def budget_note(settings: Settings) -> str:
    """What a figure says on its face when it isn't at the paper's budget."""
    episodes = settings.training.epochs * settings.training.episodes_per_epoch
    if settings.preset == "paper" and episodes >= PAPER_EPISODES:
        return ""
    share = float(f"{100 * episodes / PAPER_EPISODES:.2g}")
    return (
        f"Preset {settings.preset}: trained on {episodes:,} episodes, {share:g}% of the paper's; "
        f"{settings.evaluation.episodes:,} test episodes."
    )


class Plan:
    """Figures are planned when asked for, so one figure's mistake doesn't stop another."""

    def __init__(self, settings: Settings, winner: dict[str, Any] | None = None) -> None:
        self.settings = settings
        self.points = Points(settings, winner)
        extensions = extension_sweeps(settings)
        self.sweeps = paper_sweeps(settings) | own_sweeps(settings) | extensions
        self.note = budget_note(settings)
        self._changed = cache(lambda text: changed(settings, json.loads(text)))
        builders: dict[str, Callable[[], Job]] = {
            "fig1": lambda: self._picture("fig1", "room_plan", self.room, trained=False),
            "fig2": lambda: self._picture("fig2", "block_diagram", None, trained=False),
            **{name: partial(self._sweep, name, sweep) for name, sweep in self.sweeps.items()},
            "claims": self._claims,
            "extra/learning_curves": self._learning_curves,
            "extra/error_map": self._error_map,
            "extra/field": lambda: self._trace("field", "proposed"),
            "extra/posterior": lambda: self._trace("posterior", "bcrlb"),
        }
        self.names = list(builders)
        self.groups = {
            "all": [name for name in builders if name not in extensions],
            "extensions": list(extensions),
        }
        self.figure = cache(lambda name: builders[name]())
        self.captions = CAPTIONS | {name: sweep.caption for name, sweep in self.sweeps.items()}
        # This refuses a reference scenario that can't be built.
        code, inputs = ("risloc.stages.summarise_room",), {"dataset": dataset(settings)}
        self.room = Job("summarise_results", "room", code, {}, inputs)
        count = sum(
            len(s.panels) * len(s.series) * len(s.values)
            for name, s in self.sweeps.items()
            if name not in extensions
        )
        if (jobs := 2 * count * len(settings.seeds)) > MAX_JOBS:
            raise RislocError(
                f"axes, seeds, sweeps: they make about {jobs:,} jobs; the limit is {MAX_JOBS:,}"
            )

    def reachable(self) -> list[str]:
        """Every figure's name, less the extensions that can't be made in this room."""
        names = list(self.groups["all"])
        for name in self.groups["extensions"]:
            with suppress(RislocError):
                self.figure(name)
                names.append(name)
        return names

    def point(self, changes: Changes) -> Settings:
        return self._changed(json.dumps(changes, sort_keys=True))

    def _cells(self, sweep: Sweep) -> list[tuple[dict[str, Any], Settings, list[Job]]]:
        """For each point of a sweep: its place in the figure, its settings and its evaluations."""
        cells = []
        for letter, panel in zip(_letters(sweep), sweep.panels, strict=True):
            for series in sweep.series:
                self.points.is_trained(series.method)  # its mistakes belong to no one point
                for x in sweep.values:
                    changes = panel.changes | series.changes | ({sweep.x: x} if sweep.x else {})
                    try:
                        point = self.point(changes)
                        jobs = self.points.evaluations(point, series.method)
                    except RislocError as error:
                        where = ", ".join(f"{k.split('.')[-1]} = {v}" for k, v in changes.items())
                        raise RislocError(f"{error} (at the point {where})") from None
                    place = {
                        "panel": letter,
                        "series": series.name,
                        "x": _x_value(x, sweep),
                        "metric": panel.metric,
                    }
                    cells.append((place | {"method": series.method}, point, jobs))
        return cells

    def _sweep(self, name: str, sweep: Sweep) -> Job:
        cells = self._cells(sweep)
        rows = [
            place | {"frames": point.pilots.frames, "sources": [job.path for job in jobs]}
            for place, point, jobs in cells
        ]
        label = name.replace("/", "_")
        summary = Job(
            "summarise_results",
            label,
            ("risloc.stages.summarise_sweep",),
            {"rows": rows},
            {job.path: job for _, _, jobs in cells for job in jobs},
        )
        looks = {
            "x": sweep.x,
            "panels": [
                {"name": letter, "title": panel.title, "metric": panel.metric}
                for letter, panel in zip(_letters(sweep), sweep.panels, strict=True)
            ],
            "series": [{"name": series.name, "label": series.label} for series in sweep.series],
            "note": self.note,
        }
        code = ("risloc.stages.draw_figure", "risloc.figures.sweep")
        return Job("plot_sweep", label, code, {"kind": "sweep"} | looks, {"summary": summary})

    def _claims(self) -> Job:
        rows = {}
        inputs: dict[str, Job] = {}
        for sweep in paper_sweeps(self.settings).values():
            for place, point, jobs in self._cells(sweep):
                inputs |= {job.path: job for job in jobs}
                rows[place["method"], point] = (
                    point.scenario.model_dump()
                    | point.pilots.model_dump(include={"frames", "snr_db"})
                    | {"method": place["method"], "sources": [job.path for job in jobs]}
                )
        reference = self.settings.scenario.model_dump() | self.settings.pilots.model_dump(
            include={"frames", "snr_db"}
        )
        settings = {
            "points": list(rows.values()),
            "reference": reference,
            "axes": self.settings.axes.model_dump(mode="json"),
            "seeds": list(self.settings.seeds),
            "note": self.note,
        }
        return Job("judge_claims", "claims", ("risloc.stages.judge_claims",), settings, inputs, 20)

    def _picture(self, label: str, kind: str, source: Job | None, trained: bool = True) -> Job:
        return Job(
            "draw_picture",
            label,
            ("risloc.stages.draw_figure", f"risloc.figures.{kind}"),
            {"kind": kind, "note": self.note if trained else ""},
            {"summary": source} if source else {},
        )

    def _summary_picture(self, kind: str, jobs: dict[str, Job], extra: dict[str, Job]) -> Job:
        labels = {short_name(name): method_entry(name).label for name in jobs}
        jobs = {f"method_{short_name(name)}": job for name, job in jobs.items()}
        code = (f"risloc.stages.summarise_{kind}",)
        settings = {"methods": list(labels.items()), "frames": self.settings.pilots.frames}
        return self._picture(
            kind, kind, Job("summarise_results", kind, code, settings, jobs | extra)
        )

    def _learning_curves(self) -> Job:
        settings = self.settings
        names = [name for name in settings.methods if self.points.is_trained(name)] or ["proposed"]
        models = {name: self.points.model(settings, name, settings.seeds[0]) for name in names}
        return self._summary_picture("learning_curves", models, {})

    def _error_map(self) -> Job:
        settings = self.settings
        cubes = {name: self.points.evaluations(settings, name)[0] for name in settings.methods}
        return self._summary_picture("error_map", cubes, {"room": self.room})

    def _trace(self, kind: str, method: str) -> Job:
        trace = Job(
            "trace_episode",
            kind,
            (f"risloc.stages.trace_{kind}", method_entry(method).module),
            self.points.playing(self.settings, method),
            self.points.method_inputs(self.settings, method, self.settings.seeds[0]),
            seconds=20,
            memory_mb=self.points.evaluations(self.settings, method)[0].memory_mb,
        )
        return self._picture(kind, kind, trace, trained=method_entry(method).network)


def _x_value(x: Any, sweep: Sweep) -> Any:
    """As it stands in the table: text, unless the axis is one of numbers."""
    if sweep.x is None or all(type(value) in (int, float) for value in sweep.values):
        return x
    return x if isinstance(x, str) else json.dumps(x)


def _letters(sweep: Sweep) -> list[str]:
    return [ascii_lowercase[i % 26] * (1 + i // 26) for i in range(len(sweep.panels))]
