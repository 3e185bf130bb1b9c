"""Position error as a map over the room."""

from typing import Any

import xarray as xr
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from risloc.figures.floor import map_row


def draw(summary: xr.Dataset, settings: dict[str, Any]) -> Figure:
    figure, row = map_row(summary, list(summary.label.values))
    errors = summary.median_error
    norm = LogNorm(float(errors.min()), float(errors.max()))
    for axes, error in zip(row, errors, strict=True):
        mesh = axes.pcolormesh(summary.x_edge, summary.y_edge, error.T, norm=norm, cmap="viridis")
    figure.colorbar(
        mesh, ax=row, label="Median position error (λ)", aspect=25, pad=0.02, shrink=0.9
    )
    return figure
