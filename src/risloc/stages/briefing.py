"""A method's briefing, and the method itself, from a job's inputs."""

import json
from typing import Any

import torch
import xarray as xr

from risloc.config.methods import is_own
from risloc.config.settings import PilotSettings
from risloc.episode.loop import seeded
from risloc.episode.method import Briefing, Method
from risloc.errors import RislocError
from risloc.physics.channel import Channel
from risloc.scenario.cubes import read_room, read_scenes
from risloc.stages.task import Task
from risloc.store.code import resolve

WEIGHTS = "weights."


def check_device(device: str) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        raise RislocError("device: cuda was asked for, but torch finds no GPU on this machine")
    return device


def read_briefing(task: Task, tabulate: bool = True) -> Briefing:
    device, dataset = check_device(task.settings["device"]), task.inputs["dataset"]
    room, reduction = read_room(dataset)
    pilots = PilotSettings(**task.settings["pilots"])
    variance = float(task.inputs["noise"].signal_power) / 10 ** (pilots.snr_db / 10)
    channel = Channel(room.layout, reduction, device, tabulate)
    return Briefing(room, channel, pilots, variance, read_scenes(dataset))


def method_class(spec: dict[str, Any]) -> type[Method]:
    kind = resolve(spec["target"])
    if not (isinstance(kind, type) and issubclass(kind, Method)):
        raise RislocError(f"method {spec['name']}: it must be a subclass of risloc.Method")
    if missing := sorted(kind.__abstractmethods__):
        raise RislocError(f"method {spec['name']}: it must define {', '.join(missing)}")
    return kind


def build_method(
    spec: dict[str, Any], briefing: Briefing, network: dict[str, Any], seed: int = 0
) -> Method:
    """The method of `spec`, calibrated and untrained. `network` gives its sizes, if it has any."""
    kind, device = method_class(spec), briefing.channel.device
    with seeded(seed, device):
        method = kind(briefing, **spec["options"], **network)
        if method.oracle and is_own(spec["target"]):
            raise RislocError(f"method {spec['name']}: only oracle_scatterers is told the truth")
        method.name = spec["name"]
        method.to(device).calibrate()
    return method


def restore_method(spec: dict[str, Any], briefing: Briefing, model: xr.Dataset) -> Method:
    network, seed = json.loads(model.attrs["network"]), int(model.attrs["seed"])
    method = build_method(spec, briefing, network, seed)
    method.load_weights({name: model[WEIGHTS + name].values for name in method.state_dict()})
    return method


def ready_method(task: Task, tabulate: bool = True) -> Method:
    """The job's method, with its weights if it is trained."""
    spec, briefing = task.settings["method"], read_briefing(task, tabulate)
    if "model" in task.inputs:
        return restore_method(spec, briefing, task.inputs["model"])
    return build_method(spec, briefing, {})
