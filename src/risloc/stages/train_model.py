"""Trains a method from scratch, or fine-tunes a copy of a base model."""

import json
from typing import Any

import numpy as np
import xarray as xr

from risloc.config.methods import is_own
from risloc.episode.method import Briefing, Method
from risloc.stages.briefing import WEIGHTS, build_method, read_briefing, restore_method
from risloc.stages.task import Task
from risloc.store.cube import as_variables
from risloc.training.trainer import CURVES, Schedule, Trainer

BASE_RUN, FINE_TUNING_RUN = 0, 1
CURVE_UNITS = ("1", "1", "wavelength", "rad", "wavelength")


def network_sizes(task: Task, hyperparameters: dict[str, Any]) -> dict[str, Any]:
    if is_own(task.settings["method"]["target"]):  # it sets its own
        return {}
    sizes = {name: hyperparameters[name] for name in ("layers", "units")}
    return sizes | {"dense_units": task.settings["dense_units"]}


def fresh_method(task: Task, briefing: Briefing, hyperparameters: dict[str, Any]) -> Method:
    sizes = network_sizes(task, hyperparameters)
    return build_method(task.settings["method"], briefing, sizes, task.settings["seed"])


def make_trainer(
    task: Task,
    method: Method,
    hyperparameters: dict[str, Any],
    epochs: int,
    episodes: int,
    run: int,
) -> Trainer:
    schedule = Schedule(
        epochs,
        episodes,
        hyperparameters["batch_size"],
        hyperparameters["learning_rate"],
        task.settings["scatterer_loss"],
    )
    scene_seed = int(task.inputs["dataset"].attrs["scene_seed"])
    return Trainer(method, schedule, scene_seed, (run, task.settings["seed"]))


def run(task: Task) -> None:
    settings, briefing = task.settings, read_briefing(task)
    source = task.inputs.get("base", task.inputs.get("search"))
    inherited = {} if source is None else json.loads(source.attrs["hyperparameters"])
    hyperparameters = inherited | settings.get("hyperparameters", {})
    if "base" in task.inputs:
        method = restore_method(settings["method"], briefing, task.inputs["base"])
        kind = FINE_TUNING_RUN
    else:
        method, kind = fresh_method(task, briefing, hyperparameters), BASE_RUN
    epochs, episodes = settings["epochs"], settings["episodes_per_epoch"]
    trainer = make_trainer(task, method, hyperparameters, epochs, episodes, kind)

    if state := task.checkpoint.load():
        trainer.restore(state)
    for step in trainer.steps():
        task.checkpoint.offer(trainer.state)
        epoch = step // trainer.schedule.steps_per_epoch
        detail = f"validation position RMSE {trainer.curves[epoch - 1, 2]:.2f} λ" if epoch else ""
        task.progress(step / trainer.schedule.steps, detail)

    curves = {
        name: ("epoch", values, {"units": units})
        for name, values, units in zip(CURVES, trainer.curves.T, CURVE_UNITS, strict=True)
    }
    counted = np.arange(1, epochs + 1)
    task.write_cube(
        xr.Dataset(
            curves | as_variables({WEIGHTS + name: value for name, value in trainer.best.items()}),
            coords={"epoch": counted, "episodes": ("epoch", episodes * counted)},
            attrs={
                "hyperparameters": json.dumps(hyperparameters, sort_keys=True),
                "network": json.dumps(network_sizes(task, hyperparameters)),
                "seed": settings["seed"],
                "best_epoch": 1 + trainer.curves[:, 1].argmin(),
            },
        )
    )
