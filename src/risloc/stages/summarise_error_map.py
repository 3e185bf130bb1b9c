"""Each method's median position error, by where the UE stands."""

import numpy as np
import xarray as xr
from scipy.stats import binned_statistic_2d

from risloc.analysis.metrics import position_error
from risloc.stages.task import Task

EPISODES_A_BIN = 6


def run(task: Task) -> None:
    names, labels = zip(*task.settings["methods"], strict=True)
    cubes = [task.inputs[f"method_{name}"].sel(frames=task.settings["frames"]) for name in names]
    room, truth = task.inputs["room"], cubes[0].true_position.values
    corners = room.walls.values.reshape(-1, 2)
    size = np.ptp(corners, axis=0)
    bins = np.ceil(size * np.sqrt(len(truth) / EPISODES_A_BIN / size.prod())).astype(int)
    edges = [
        np.linspace(low, low + s, n + 1)
        for low, s, n in zip(corners.min(axis=0), size, bins, strict=True)
    ]
    errors = [position_error(cube) for cube in cubes]
    median = binned_statistic_2d(*truth.T, errors, "median", bins=edges).statistic
    length = {"units": "wavelength"}
    cube = xr.Dataset(
        {"median_error": (("method", "x", "y"), median, length)},
        coords={
            "method": list(names),
            "label": ("method", list(labels)),
            "x_edge": ("x_edge", edges[0], length),
            "y_edge": ("y_edge", edges[1], length),
        },
    )
    task.write_cube(cube.merge(room[["walls", "dipole_position"]]))
