"""A scenario's geometry, static channel and validation scenes."""

from risloc.config.settings import RoomSettings, ScenarioSettings
from risloc.errors import RislocError
from risloc.physics.agreement import relative_error
from risloc.physics.channel import Channel
from risloc.physics.reduction import reduce_static
from risloc.scenario.cubes import dataset_cube
from risloc.scenario.room import build_room
from risloc.scenario.scenes import Stream, generator, numbered_scenes
from risloc.stages.task import Task

CHECKED_SCENES = 2
WORST_ERROR = 1e-3


def run(task: Task) -> None:
    settings, seed = task.settings, task.settings["scene_seed"]
    room = build_room(RoomSettings(**settings["room"]), ScenarioSettings(**settings["scenario"]))
    reduction = reduce_static(room.layout, room.probes())
    numbers = range(settings["validation_episodes"])
    scenes = numbered_scenes(
        room.floor, room.scenario.n_scatterers, seed, Stream.VALIDATION, numbers
    )

    channel, checked = Channel(room.layout, reduction, tabulate=False), scenes[:CHECKED_SCENES]
    rng = generator(seed, Stream.CALIBRATION, 2)
    error = relative_error(channel, checked.pose, checked.scatterers, rng)
    if not error < WORST_ERROR:
        raise RislocError(f"room: the fast channel is off by {error:.1e} from the dense one here")
    task.write_cube(dataset_cube(room, reduction, scenes, seed).assign_attrs(channel_error=error))
