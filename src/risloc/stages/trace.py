"""The first test episode, for the pictures that look inside one."""

import xarray as xr

from risloc.episode.loop import Outcome, play_numbered
from risloc.episode.method import Method
from risloc.physics.dipoles import Real
from risloc.physics.field import pixel_centres
from risloc.scenario.cubes import LENGTH, geometry_cube, read_scenes
from risloc.scenario.scenes import Scenes, Stream
from risloc.stages.task import Task


def first_episode(task: Task, method: Method) -> tuple[Scenes, Outcome]:
    scenes = read_scenes(task.inputs["scenes"])
    seed = int(task.inputs["scenes"].attrs["scene_seed"])
    return scenes[:1], play_numbered(
        method, method.briefing.channel, scenes, seed, Stream.TEST, range(1)
    )


def backdrop(method: Method, scene: Scenes, edges: list[Real], frames: list[int]) -> xr.Dataset:
    x, y = pixel_centres(edges)
    return (
        geometry_cube(method.briefing.room)
        .assign_coords(x=("x", x, LENGTH), y=("y", y, LENGTH), frame=frames)
        .assign(
            true_position=("axis", scene.pose[0, :2], LENGTH),
            true_scatterers=(("scatterer", "axis"), scene.scatterers[0], LENGTH),
        )
    )
