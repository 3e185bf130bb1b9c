"""The verdicts on the paper's claims."""

from risloc.analysis.claims import LEARNED, Claims
from risloc.analysis.report import markdown, restructured, verdict_table
from risloc.analysis.verdict import Evidence, Point
from risloc.stages.task import Task
from risloc.store.files import as_csv


def run(task: Task) -> None:
    settings = task.settings
    cubes = {
        Point(*(row[name] for name in Point._fields)): [
            task.inputs[source].sel(frames=row["frames"]) for source in row["sources"]
        ]
        for row in settings["points"]
    }
    claims = Claims(Point("proposed", **settings["reference"]), settings["axes"])
    table = verdict_table(claims, Evidence(cubes, set(LEARNED)))
    task.write_companion(".csv", as_csv(table))
    for suffix, page in ((".md", markdown), (".rst", restructured)):
        task.write_companion(suffix, page(table, settings["seeds"], settings["note"]).encode())
    task.write_cube(table.set_index("claim").to_xarray())
