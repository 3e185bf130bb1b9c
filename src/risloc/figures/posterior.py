"""The BCRLB baseline's posterior of the position, as the frames come in."""

from typing import Any

import xarray as xr
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from risloc.figures.floor import map_row, mark_truth

FAINTEST = 1e-6


def draw(trace: xr.Dataset, settings: dict[str, Any]) -> Figure:
    figure, row = map_row(trace, [f"After frame {frame}" for frame in trace.frame.values])
    for axes, posterior in zip(row, trace.posterior, strict=True):
        mesh = axes.pcolormesh(
            trace.x,
            trace.y,
            posterior.clip(min=FAINTEST).T,
            norm=LogNorm(FAINTEST, 1),
            cmap="Greys",
            rasterized=True,
        )
    mark_truth(figure, row, trace)
    figure.colorbar(
        mesh, ax=row, label="Posterior probability", aspect=25, pad=0.02, shrink=0.9, extend="min"
    )
    return figure
