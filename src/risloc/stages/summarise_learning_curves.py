"""The learning curves of the reference point's models, side by side."""

import xarray as xr

from risloc.stages.task import Task


def run(task: Task) -> None:
    names, labels = zip(*task.settings["methods"], strict=True)
    models = [task.inputs[f"method_{name}"] for name in names]
    curves = [model[[name for name in model if model[name].dims == ("epoch",)]] for model in models]
    cube = xr.concat(curves, dim="method", combine_attrs="drop_conflicts")
    task.write_cube(cube.assign_coords(method=list(names), label=("method", list(labels))))
