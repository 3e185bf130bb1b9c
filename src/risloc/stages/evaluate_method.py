"""A method on the test scenes."""

from risloc.config.settings import Mismatch
from risloc.episode.evaluation import evaluation_cube, join, play_batches
from risloc.episode.mismatch import true_channel
from risloc.scenario.cubes import read_scenes
from risloc.scenario.scenes import Stream
from risloc.stages.briefing import ready_method
from risloc.stages.task import Task

TABLE_PAYS_FROM = 1500  # scenes


def run(task: Task) -> None:
    scenes, report = read_scenes(task.inputs["scenes"]), task.settings["report"]
    seed = int(task.inputs["scenes"].attrs["scene_seed"])
    method = ready_method(task, "model" not in task.inputs or len(scenes) >= TABLE_PAYS_FROM)
    saved = task.checkpoint.load()
    batches, done = ([saved], len(saved["position"])) if saved else ([], 0)
    world = true_channel(method.briefing, Mismatch(**task.settings["mismatch"]))
    exact = world is method.briefing.channel  # the bound holds only where the model does
    for batch in play_batches(method, world, scenes, seed, Stream.TEST, report, done, exact):
        batches.append(batch)
        done += len(batch["position"])
        task.checkpoint.offer(lambda: join(batches))
        task.progress(done / len(scenes))
    task.write_cube(evaluation_cube(method, scenes, join(batches), report))
