"""What the pictures show of a dataset: its geometry, and its first validation scenes."""

from risloc.stages.task import Task

SCENES = 3


def run(task: Task) -> None:
    dataset = task.inputs["dataset"]
    task.write_cube(dataset.drop_dims(["port", "part"]).isel(scene=slice(SCENES)))
