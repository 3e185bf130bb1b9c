"""The room as a backdrop, shared by the figures that show a map."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from risloc.figures.style import PAGE

DIPOLE_COLOURS = {"fence": "black", "ris": "gold", "sensor": "green", "bs": "blue"}
UE_MARK: dict[str, Any] = {
    "marker": "o",
    "markersize": 8,
    "color": "#00c000",
    "fillstyle": "none",
    "linestyle": "",
}
SCATTERER_MARK: dict[str, Any] = {
    "marker": "s",
    "markersize": 5,
    "color": "c",
    "fillstyle": "none",
    "linestyle": "",
}


def frame_room(axes: Axes, room: xr.Dataset) -> None:
    corners = room.walls.values.reshape(-1, 2)
    low, high = corners.min(axis=0), corners.max(axis=0)
    margin = 0.025 * (high - low).max()
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    axes.set(aspect="equal", xlabel="$x$ (λ)", ylabel="$y$ (λ)")


def map_row(room: xr.Dataset, titles: list[str]) -> tuple[Figure, list[Axes]]:
    """A page-wide row of maps, each with the walls, the panels and the BS."""
    width, depth = np.ptp(room.walls.values.reshape(-1, 2), axis=0)
    each = (PAGE - 1.2) / max(len(titles), 4)
    figure = Figure(figsize=(1.2 + each * len(titles), 0.7 + each * min(depth / width, 2.5)))
    row = list(figure.subplots(1, len(titles), sharey=True, squeeze=False)[0])
    for axes, title in zip(row, titles, strict=True):
        axes.add_collection(LineCollection(room.walls.values, colors="black", linewidths=0.7))
        for kind in ("ris", "sensor", "bs"):
            x, y = room.dipole_position.values[room.kind.values == kind].T
            axes.plot(x, y, ".", markersize=2, color=DIPOLE_COLOURS[kind], zorder=3)
        frame_room(axes, room)
        axes.set_title(title)
        axes.label_outer()
    return figure, row


def mark_truth(figure: Figure, row: list[Axes], trace: xr.Dataset) -> None:
    for axes in row:
        handles = axes.plot(*trace.true_position.values, label="UE", **UE_MARK)
        handles += axes.plot(*trace.true_scatterers.values.T, label="SOs", **SCATTERER_MARK)
    figure.legend(handles=handles, loc="outside upper center", ncols=2)
