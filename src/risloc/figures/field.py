"""The field in the room at some frames, under the learned design."""

from typing import Any

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from risloc.figures.floor import map_row, mark_truth

RANGE_DB = 35


def draw(trace: xr.Dataset, settings: dict[str, Any]) -> Figure:
    titles = [
        f"Frame {frame}: $|y|^2$ = {power:.0f} dB".replace("-", "−")
        for frame, power in zip(trace.frame.values, trace.received_db.values, strict=True)
    ]
    figure, row = map_row(trace, titles)
    plot_field(figure, row, trace)
    mark_truth(figure, row, trace)
    return figure


def plot_field(figure: Figure, row: list[Axes], trace: xr.Dataset) -> None:
    for axes, field in zip(row, trace.field_db, strict=True):
        mesh = axes.pcolormesh(
            trace.x, trace.y, field.T, vmin=10 - RANGE_DB, vmax=10, cmap="magma", rasterized=True
        )
    label = "Field power (dB over the room's mean)"
    figure.colorbar(mesh, ax=row, label=label, aspect=25, pad=0.02, shrink=0.9, extend="both")
