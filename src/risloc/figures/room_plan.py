"""Figure 1: the room's dipoles, in the colours of the paper's caption."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from risloc.figures.floor import DIPOLE_COLOURS, frame_room
from risloc.figures.style import COLUMN

GROUPS = {  # label, marker, size
    "fence": ("Fence", "o", 0.9),
    "ris": ("RIS", "o", 1.8),
    "sensor": ("Sensors", "s", 2.8),
    "bs": ("BS", "^", 2.8),
}
DRAWS = (("plum", "o"), ("orange", "s"), ("cyan", "D"))
DOTS: dict[str, Any] = {"linestyle": "", "markeredgewidth": 0}


def draw(dataset: xr.Dataset, settings: dict[str, Any]) -> Figure:
    width, depth = np.ptp(dataset.walls.values.reshape(-1, 2), axis=0)
    figure = Figure(figsize=(COLUMN, 0.8 + 3.0 * min(depth / width, 2)))
    plot_plan(figure, figure.subplots(), dataset)
    return figure


def plot_plan(figure: Figure, axes: Axes, dataset: xr.Dataset) -> None:
    for kind, (label, marker, size) in GROUPS.items():
        x, y = dataset.dipole_position.values[dataset.kind.values == kind].T
        axes.plot(
            x, y, marker=marker, markersize=size, color=DIPOLE_COLOURS[kind], label=label, **DOTS
        )
    turn = np.exp(1j * dataset.orientation.values[0])
    ue = dataset.position.values[0] @ (1, 1j) + turn * (dataset.ue_shape.values @ (1, 1j))
    axes.plot(ue.real, ue.imag, marker="v", markersize=2.8, color="red", label="UE", **DOTS)
    for scene, (colour, marker) in enumerate(DRAWS):
        centres = dataset.scatterers.values[scene]
        x, y = (centres[:, None] + dataset.scatterer_shape.values).reshape(-1, 2).T
        axes.plot(x, y, ".", markersize=2.2, color=colour, markeredgewidth=0)
        ring: dict[str, Any] = {
            "markersize": 8,
            "fillstyle": "none",
            "markeredgewidth": 0.7,
            "linestyle": "",
        }
        axes.plot(*centres.T, marker=marker, color=colour, label=f"SOs, draw {scene + 1}", **ring)
    frame_room(axes, dataset)
    legend = figure.legend(loc="outside upper center", ncols=4, handlelength=1)
    for handle in legend.get_lines():
        handle.set_markersize(4.5)
