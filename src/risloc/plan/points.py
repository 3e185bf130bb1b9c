"""The jobs behind one point of a figure: dataset, noise level, model and evaluation."""

from functools import cache
from typing import Any

from risloc.config import effort
from risloc.config.loading import changed
from risloc.config.methods import is_own, method_entry, short_name
from risloc.config.settings import Hyperparameters, Section, Settings
from risloc.config.sweeps import FRAMES, REVERBERANT, SNR
from risloc.errors import RislocError
from risloc.plan.job import Job
from risloc.plan.probe import has_parameters
from risloc.scenario.room import build_room, check_space, displaced

MAX_CELLS = 5_000_000
MAX_POSES = 1_000_000_000


def _data(section: Section, *names: str) -> dict[str, Any]:
    return section.model_dump(mode="json", include=set(names) or None)


def _scenario_label(point: Settings) -> str:
    scenario = point.scenario
    return (
        f"walls{scenario.walls}_nris{scenario.n_ris}_m{scenario.n_scatterers}_s{scenario.n_sensors}"
    )


def _label(point: Settings, method: str, seed: int) -> str:
    pilots = point.pilots
    return f"{short_name(method)}_{_scenario_label(point)}_t{pilots.frames}_snr{pilots.snr_db:g}_seed{seed}"


def _memory_mb(point: Settings, scenes_at_once: int) -> float:
    """The interpreter, the table of rows, the dense static matrices, and a batch's scenes."""
    layout = build_room(point.room, point.scenario).layout
    batch = scenes_at_once * (24 * layout.n_ports**2 + 3e4 * point.pilots.frames)
    return 1000 + (200 * len(layout.static) ** 2 + batch) / 1e6


def pinned(point: Settings) -> dict[str, Any]:
    """The hyperparameters that the user has set."""
    values = _data(point.training, *Hyperparameters.model_fields)
    return {name: value for name, value in values.items() if value is not None}


def method_spec(point: Settings, method: str) -> dict[str, Any]:
    entry = method_entry(method)
    options = entry.options | (_data(getattr(point, entry.section)) if entry.section else {})
    return {"name": short_name(method), "target": entry.target, "options": options}


@cache
def dataset(point: Settings) -> Job:
    dipoles = len(build_room(point.room, point.scenario).layout.static)
    return Job(
        "generate_dataset",
        _scenario_label(point),
        ("risloc.stages.generate_dataset",),
        _data(point, "room", "scenario", "scene_seed")
        | _data(point.evaluation, "validation_episodes"),
        seconds=4 + 4e-9 * dipoles**3,
        memory_mb=_memory_mb(point, 0),
    )


@cache
def test_scenes(point: Settings) -> Job:
    n_scatterers, episodes = point.scenario.n_scatterers, point.evaluation.episodes
    return Job(
        "draw_test_scenes",
        f"m{n_scatterers}_episodes{episodes}",
        ("risloc.stages.draw_test_scenes",),
        _data(point, "room", "scene_seed") | {"n_scatterers": n_scatterers, "episodes": episodes},
        seconds=2 + 1e-4 * n_scatterers * episodes,
    )


class Points:
    """Jobs for points: settings that differ from the `reference` settings in a few keys.

    Args:
        winner: the search's result, where it is known. It only sharpens the costs.
    """

    def __init__(self, reference: Settings, winner: dict[str, Any] | None = None) -> None:
        self.reference, self.winner = reference, winner or {}
        self.search = self._search()
        self.model = cache(self._model)
        self.evaluation = cache(self._evaluation)
        self.basis = cache(self._basis)

    def is_trained(self, method: str) -> bool:
        if is_own(method):
            return has_parameters(self.reference, method)
        return method_entry(method).network

    def _basis(self, point: Settings) -> dict[str, Job]:
        """A point's dataset, and the one noise level of its room."""
        surveyed = dataset(point.model_copy(update={"scenario": self.reference.scenario}))
        noise = Job(
            "calibrate_noise",
            "power",
            ("risloc.stages.calibrate_noise",),
            {},
            {"dataset": surveyed},
        )
        return {"dataset": dataset(point), "noise": noise}

    def _training(self, point: Settings, method: str, seed: int) -> dict[str, Any]:
        return (
            _data(point, "pilots", "device")
            | _data(point.training, "epochs", "episodes_per_epoch", "dense_units", "scatterer_loss")
            | {"method": method_spec(point, method), "seed": seed}
        )

    def _search(self) -> Job | None:
        point = self.reference
        free = [name for name in Hyperparameters.model_fields if name not in pinned(point)]
        if not (point.search.enabled and free):
            return None
        space = _data(point.search, *free) | {name: [v] for name, v in pinned(point).items()}
        first = Hyperparameters(**pinned(point))
        episodes = point.search.budget * point.training.epochs * point.training.episodes_per_epoch
        return Job(
            "tune_hyperparameters",
            _scenario_label(point),
            (
                "risloc.stages.tune_hyperparameters",
                method_entry("proposed").module,
                "risloc.config.effort",
            ),
            self._training(point, "proposed", 0)
            | _data(point.search, "trials", "budget")
            | {"space": space, "default": _data(first)},
            self._basis(point),
            episodes * effort.training_seconds(first, point.pilots.frames, point.scenario.n_ris),
            _memory_mb(point, 3 * max(space["batch_size"])),
            round(episodes),
        )

    def _model(self, point: Settings, method: str, seed: int) -> Job:
        """A base model; or, at another T or SNR, a tuned copy of its scenario's base model."""
        settings, inputs = self._training(point, method, seed), dict(self.basis(point))
        pilots, training = self.reference.pilots, point.training
        base = changed(point, {FRAMES: pilots.frames, SNR: pilots.snr_db})
        rule = "train_model"
        if is_own(method):  # its sizes are its own, and may depend on T
            chosen = Hyperparameters(**pinned(point))
            settings["hyperparameters"] = _data(chosen, "learning_rate", "batch_size")
            del settings["dense_units"]
        elif base != point and training.sweep_points == "fine_tune":
            rule, inputs["base"] = "fine_tune_model", self.model(base, method, seed)
            episodes = training.fine_tune_share * training.epochs * training.episodes_per_epoch
            settings["epochs"] = max(1, round(training.fine_tune_share * training.epochs))
            settings["episodes_per_epoch"] = max(1, round(episodes / settings["epochs"]))
        elif self.search:
            inputs["search"], settings["hyperparameters"] = self.search, pinned(point)
        else:
            settings["hyperparameters"] = _data(Hyperparameters(**pinned(point)))

        network = Hyperparameters(**self.winner | pinned(point))
        each = effort.training_seconds(network, point.pilots.frames, point.scenario.n_ris)
        episodes = settings["epochs"] * settings["episodes_per_epoch"]
        validated = settings["epochs"] * point.evaluation.validation_episodes
        return Job(
            rule,
            _label(point, method, seed),
            ("risloc.stages.train_model", method_entry(method).module),
            settings,
            inputs,
            effort.START_SECONDS + each * (episodes + validated / 2),
            _memory_mb(point, network.batch_size * network.layers // 2 + 250),
            episodes,
        )

    def method_inputs(self, point: Settings, method: str, seed: int) -> dict[str, Job]:
        """What a job needs to play test episodes with `method`."""
        inputs = self.basis(point) | {"scenes": test_scenes(point)}
        if self.is_trained(method):
            inputs["model"] = self.model(point, method, seed)
        return inputs

    def playing(self, point: Settings, method: str) -> dict[str, Any]:
        """The settings of a job that plays test episodes with `method`."""
        return _data(point, "pilots", "device") | {"method": method_spec(point, method)}

    def _evaluation(self, point: Settings, method: str, seed: int) -> Job:
        entry, reference = method_entry(method), self.reference
        report = [point.pilots.frames]
        shared = sorted({*reference.axes.frames, reference.pilots.frames})
        back = {FRAMES: reference.pilots.frames, REVERBERANT: reference.room.reverberant}
        at_reference = changed(point, back) == reference
        if entry.greedy and at_reference and point.pilots.frames in shared:
            point, report = changed(point, {FRAMES: shared[-1]}), shared

        frames, n_ris = point.pilots.frames, point.scenario.n_ris
        seconds, memory = effort.evaluation_seconds(frames, n_ris), _memory_mb(point, 250)
        room, mismatch = build_room(point.room, point.scenario), point.mismatch
        check_space(room.floor, point.scenario.n_scatterers + mismatch.extra_scatterers)
        if mismatch.displacement:
            displaced(room, mismatch.displacement)  # refuses one that can't be built
            memory += 300
        if entry.section:
            cells = _grid_cells(point, entry.section)
            seconds, memory = (
                effort.grid_seconds(cells, frames, n_ris),
                memory + cells * frames / 1e4,
            )
        episodes = point.evaluation.episodes
        return Job(
            "evaluate_method",
            _label(point, method, seed),
            ("risloc.stages.evaluate_method", method_entry(method).module),
            self.playing(point, method) | {"report": report, "mismatch": _data(mismatch)},
            self.method_inputs(point, method, seed),
            effort.START_SECONDS + episodes * seconds,
            memory + episodes * frames / 2e4,
            episodes,
        )

    def evaluations(self, point: Settings, method: str) -> list[Job]:
        """One for each seed of a trained method; else just one."""
        seeds = point.seeds if self.is_trained(method) else (0,)
        return [self.evaluation(point, method, seed) for seed in seeds]


def _grid_cells(point: Settings, section: str) -> float:
    grid = getattr(point, section)
    left, bottom, right, top = build_room(point.room, point.scenario).floor.interior.bounds
    cells = (right - left) * (top - bottom) / grid.cell**2
    if cells > MAX_CELLS or cells * grid.orientations > MAX_POSES:
        raise RislocError(
            f"{section}.cell: the grid would have {cells:,.0f} cells of {grid.orientations} "
            f"orientations; the limits are {MAX_CELLS:,} cells and {MAX_POSES:,} poses"
        )
    return cells
