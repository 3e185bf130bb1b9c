"""The test scenes that all methods and scenarios of a room and an M share."""

from risloc.config.settings import RoomSettings
from risloc.scenario.cubes import scenes_cube
from risloc.scenario.floor import build_floor
from risloc.scenario.scenes import Stream, numbered_scenes
from risloc.stages.task import Task


def run(task: Task) -> None:
    settings, seed = task.settings, task.settings["scene_seed"]
    floor, numbers = build_floor(RoomSettings(**settings["room"])), range(settings["episodes"])
    scenes = numbered_scenes(floor, settings["n_scatterers"], seed, Stream.TEST, numbers)
    task.write_cube(scenes_cube(scenes, seed))
