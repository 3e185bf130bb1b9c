"""Scenes, geometry and the static channel as cubes, and back."""

import json

import numpy as np
import xarray as xr

from risloc.config.settings import RoomSettings, ScenarioSettings
from risloc.physics.dipoles import Complex
from risloc.physics.reduction import Reduction
from risloc.scenario.room import Room, build_room
from risloc.scenario.scenes import Scenes

LENGTH, ANGLE = {"units": "wavelength"}, {"units": "rad"}


def scenes_cube(scenes: Scenes, seed: int) -> xr.Dataset:
    return xr.Dataset(
        {
            "position": (("scene", "axis"), scenes.pose[:, :2], LENGTH),
            "orientation": ("scene", scenes.pose[:, 2], ANGLE),
            "scatterers": (("scene", "scatterer", "axis"), scenes.scatterers, LENGTH),
        },
        coords={
            "scene": np.arange(len(scenes)),
            "scatterer": np.arange(scenes.scatterers.shape[1]),
            "axis": ["x", "y"],
        },
        attrs={"scene_seed": seed},
    )


def read_scenes(cube: xr.Dataset) -> Scenes:
    return Scenes(np.column_stack([cube.position, cube.orientation]), cube.scatterers.values)


def geometry_cube(room: Room) -> xr.Dataset:
    layout = room.layout
    groups = {
        "ris": layout.tunable,
        "sensor": layout.sensors,
        "bs": layout.bs,
        "fence": layout.fence,
    }
    kind = np.repeat(list(groups), [len(group) for group in groups.values()])
    return xr.Dataset(
        {
            "dipole_position": (("dipole", "axis"), layout.static, LENGTH),
            "walls": (("wall", "end", "axis"), room.floor.walls, LENGTH),
            "ue_shape": (("ue_antenna", "axis"), layout.ue_shape, LENGTH),
            "scatterer_shape": (("scatterer_dipole", "axis"), layout.scatterer_shape, LENGTH),
        },
        coords={"dipole": np.arange(len(kind)), "kind": ("dipole", kind), "axis": ["x", "y"]},
    )


def _parts(values: Complex) -> np.ndarray:
    return np.stack([values.real, values.imag], axis=-1)


def dataset_cube(room: Room, reduction: Reduction, validation: Scenes, seed: int) -> xr.Dataset:
    """Complex values have a last dimension `part`, which any netCDF reader understands."""
    unit = {"units": "1"}
    static = xr.Dataset(
        {
            "port_inverse": (("port", "other_port", "part"), _parts(reduction.port_inverse), unit),
            "basis": (("dipole", "column", "part"), _parts(reduction.basis).astype("f4"), unit),
        },
        coords={"port": np.arange(room.layout.n_ports), "part": ["real", "imag"]},
    )
    return xr.merge([geometry_cube(room), static, scenes_cube(validation, seed)]).assign_attrs(
        room=json.dumps(room.floor.settings.model_dump()),
        scenario=json.dumps(room.scenario.model_dump()),
        scene_seed=seed,
    )


def read_room(dataset: xr.Dataset) -> tuple[Room, Reduction]:
    room = build_room(
        RoomSettings.model_validate_json(dataset.attrs["room"]),
        ScenarioSettings.model_validate_json(dataset.attrs["scenario"]),
    )
    port_inverse, basis = (dataset[name].values @ (1, 1j) for name in ("port_inverse", "basis"))
    return room, Reduction(port_inverse, basis)
