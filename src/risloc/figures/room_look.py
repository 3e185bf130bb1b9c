"""The plan of a room beside the field in it, for `risloc room`."""

import numpy as np
import xarray as xr
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from risloc.figures.field import plot_field
from risloc.figures.floor import frame_room
from risloc.figures.room_plan import plot_plan
from risloc.figures.style import PAGE


def draw(room: xr.Dataset) -> Figure:
    width, depth = np.ptp(room.walls.values.reshape(-1, 2), axis=0)
    figure = Figure(figsize=(PAGE, 0.9 + 2.9 * min(depth / width, 2)))
    plan, field = figure.subplots(1, 2, sharey=True)
    plan.contourf(room.x, room.y, room.ue_region.T, levels=[0.5, 1], colors="0.92")
    plot_plan(figure, plan, room)
    plan.set_title("Dipoles; the UE's region is grey")
    plot_field(figure, [field], room)
    field.add_collection(LineCollection(room.walls.values, colors="black", linewidths=0.7))
    frame_room(field, room)
    field.set(title="The field of a random design, with SO draw 1", ylabel="")
    return figure
