"""A sweep's table of values and intervals."""

from risloc.analysis.table import sweep_table
from risloc.stages.task import Task


def run(task: Task) -> None:
    task.write_cube(sweep_table(task.settings["rows"], task.inputs).rename_axis("row").to_xarray())
