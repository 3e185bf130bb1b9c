"""Draws one figure from its summary."""

import io

import matplotlib as mpl

from risloc.figures.style import add_note, style
from risloc.stages.task import Task
from risloc.store.code import resolve
from risloc.store.files import as_csv

PNG_DPI = 200


def run(task: Task) -> None:
    mpl.use("agg")
    summary = task.inputs.get("summary")
    pdf, png = io.BytesIO(), io.BytesIO()
    with style():
        figure = resolve(f"risloc.figures.{task.settings['kind']}:draw")(summary, task.settings)
        add_note(figure, task.settings["note"])
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.savefig(png, format="png", dpi=PNG_DPI)
    if summary is not None and task.settings["kind"] == "sweep":
        task.write_companion(".csv", as_csv(summary.to_dataframe()))
    task.write_companion(".png", png.getvalue())
    task.write_pdf(pdf.getvalue())
