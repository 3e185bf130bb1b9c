"""The mean power of y in a room's reference scenario, from which every σ² there follows."""

import xarray as xr

from risloc.episode.survey import mean_power
from risloc.physics.channel import Channel
from risloc.scenario.cubes import read_room
from risloc.stages.task import Task


def run(task: Task) -> None:
    dataset = task.inputs["dataset"]
    room, reduction = read_room(dataset)
    power = mean_power(room, Channel(room.layout, reduction), int(dataset.attrs["scene_seed"]))
    task.write_cube(xr.Dataset({"signal_power": ((), power, {"units": "1"})}))
