"""Validation errors during training."""

from typing import Any

import xarray as xr
from matplotlib.figure import Figure

from risloc.figures.style import PAGE, looks

PANELS = {
    "validation_position_rmse": "Position RMSE (λ)",
    "validation_orientation_rmse": "Orientation RMSE (rad)",
    "validation_scatterer_rmse": "RMSE per SO (λ)",
}


def draw(curves: xr.Dataset, settings: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(PAGE, 2.2))
    row = figure.subplots(1, len(PANELS), sharex=True)
    styles = looks(curves.method.values)
    every = max(1, curves.sizes["epoch"] // 10)
    for axes, (name, label) in zip(row, PANELS.items(), strict=True):
        for method, title in zip(curves.method.values, curves.label.values, strict=True):
            curve = curves[name].sel({"method": method})
            if curve.any():  # a method without an SO network has no SO error
                style = styles[method].line() | {"markevery": every, "label": title}
                axes.plot(curve.episodes / 1000, curve, **style)
        axes.set(xlabel="Training episodes (thousands)", ylabel=label)
        axes.grid(True)
    figure.legend(handles=row[0].get_lines(), loc="outside upper center", ncols=4)
    return figure
