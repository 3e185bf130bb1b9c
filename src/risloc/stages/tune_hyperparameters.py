"""The search. Every trial gets the same training time, so a slow network sees fewer episodes."""

import json
import math
from typing import Any

import numpy as np
import xarray as xr

from risloc.config.effort import training_seconds
from risloc.config.settings import Hyperparameters
from risloc.errors import RislocError
from risloc.stages.briefing import read_briefing
from risloc.stages.task import Task
from risloc.stages.train_model import fresh_method, make_trainer
from risloc.training.search import propose
from risloc.training.trainer import DivergedError

SEARCH_RUN = 2
EPOCHS = 4  # validations a trial
NAMES = tuple(Hyperparameters.model_fields)
COLUMNS = (*NAMES, "episodes", "validation_loss")


def _point(row: Any) -> dict[str, Any]:
    return Hyperparameters(**dict(zip(NAMES, row, strict=False))).model_dump()


def run(task: Task) -> None:
    settings, briefing = task.settings, read_briefing(task)
    space, default, trials = settings["space"], settings["default"], settings["trials"]
    full = settings["epochs"] * settings["episodes_per_epoch"]

    def seconds(point: dict[str, Any]) -> float:
        size = briefing.pilots.frames, briefing.room.scenario.n_ris
        return training_seconds(Hyperparameters(**point), *size)

    saved = task.checkpoint.load()
    rows = saved.pop("trials", np.empty((0, len(COLUMNS))))
    while len(rows) < trials:
        tried = [_point(row) for row in rows]
        if not tried and all(default[name] in space[name] for name in NAMES):
            point = default
        else:
            point = propose(space, tried, list(rows[:, -1]))
        if point in tried:  # it would give the same numbers again
            rows = np.vstack([rows, rows[tried.index(point)]])
            rows[-1, -2] = 0
            continue
        share = settings["budget"] / trials * full * seconds(default) / seconds(point)
        episodes = max(1, math.floor(share / EPOCHS - len(briefing.validation) / 2))
        method = fresh_method(task, briefing, point)
        trainer = make_trainer(task, method, point, EPOCHS, episodes, SEARCH_RUN)
        if saved:
            trainer.restore(saved)
            saved = {}
        try:
            for step in trainer.steps():
                task.checkpoint.offer(lambda: trainer.state() | {"trials": rows})  # noqa: B023
                task.progress((len(rows) + step / trainer.schedule.steps) / trials)
            loss = trainer.curves[:, 1].min()
        except DivergedError:
            loss = np.nan  # type: ignore[assignment]
        rows = np.vstack([rows, [*(point[name] for name in NAMES), EPOCHS * episodes, loss]])
        task.say(f"trial {len(rows)} of {trials}: {point}, validation loss {loss:.3f}")

    if np.isnan(rows[:, -1]).all():
        raise RislocError("search.learning_rate: every trial diverged; list lower rates")
    winner = _point(rows[np.nanargmin(rows[:, -1])])
    hours = task.order["waiting_seconds"] / 3600 * seconds(winner) / seconds(default)
    task.say(f"the winner is {winner}; with it, the trainings cost roughly {hours:.2f} core-hours")
    task.write_cube(
        xr.Dataset(
            {name: ("trial", column) for name, column in zip(COLUMNS, rows.T, strict=True)},
            coords={"trial": np.arange(trials)},
            attrs={"hyperparameters": json.dumps(winner, sort_keys=True)},
        )
    )
