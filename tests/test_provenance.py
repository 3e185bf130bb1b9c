"""`risloc provenance`, with and without `--verify`."""

import getpass
import json
import shutil
import socket

import netCDF4
import pandas as pd
import pytest
from pypdf import PdfWriter
from support import ROOT, Project

FIGURE = "figures/fig6.pdf"


def verify(project, status, file=FIGURE):
    return project.risloc("provenance", file, "--verify", status=status)


def test_a_mailed_figure_tells_its_whole_chain(built, tmp_path):
    shutil.copy(built.path / FIGURE, tmp_path / "attachment.pdf")
    elsewhere = Project(tmp_path)
    tree, text = (
        elsewhere.risloc("provenance", "attachment.pdf", *flag) for flag in ([], ["--json"])
    )
    records = json.loads(text)["records"]
    assert all(path in tree for path in records)
    assert set(pd.read_csv(built.path / "figures/fig6.csv").source) <= records.keys()
    model = next(record for record in records.values() if record["rule"] == "train_model")
    assert model["seeds"] == {"scenes": 0, "training": 0}
    assert (model["device"], model["threads"], model["settings"]["epochs"]) == ("cpu", 1, 2)
    assert {"commit", "dirty", "code_digest", "version"} <= model.keys()
    assert model["packages"]["torch"].startswith("2.")
    assert all(records[path]["content"] == digest for path, digest in model["inputs"].items())
    for private in (
        str(built.path.parent),
        str(ROOT),
        f'"{getpass.getuser()}"',
        f'"{socket.gethostname()}"',
        '"/',
    ):
        assert private not in text.replace('"root":', "")


def test_an_untouched_project_verifies(project):
    assert verify(project, 0).strip() == "26 of 26 files match their records."


def test_verify_names_each_altered_damaged_or_missing_file(project):
    altered, damaged = (
        project.one(f"results/evaluations/{m}_*nris8*.nc") for m in ("bcrlb", "ue_only")
    )
    missing = project.one("results/models/proposed_*nris8*.nc")
    with netCDF4.Dataset(altered, "a") as file:
        file["position"][0, 0, 0] += 1e-3
    damaged.write_bytes(damaged.read_bytes()[:3000])
    missing.unlink()
    with (project.path / "figures/fig6.csv").open("a") as file:
        file.write("a,mine,1,1,1,1,1,x\n")
    assert set(verify(project, 1).splitlines()[:-1]) == {
        f"altered: {altered.relative_to(project.path)}",
        f"damaged: {damaged.relative_to(project.path)}",
        f"missing: {missing.relative_to(project.path)}",
        "altered: figures/fig6.csv",
    }


def test_verify_sees_a_redrawn_page(project):
    writer = PdfWriter(clone_from=project.path / FIGURE)
    writer.pages[0].scale_by(1.01)
    writer.write(project.path / FIGURE)
    assert f"altered: {FIGURE}" in verify(project, 1)


def test_verify_says_when_code_or_settings_have_moved_on(project):
    settings = project.path / "smoke.yaml"
    settings.write_text(
        settings.read_text()
        .replace("frames: [2, 4]", "frames: [2, 4]\n  # a note")
        .replace("epochs: 2", "epochs: 3")
    )
    project.edit_source("methods/bcrlb.py", lambda text: text + "\nCHANGED = True\n")
    output = verify(project, 0)
    assert "moved on: the code of evaluate_method has changed" in output
    assert "training.epochs was 2, and is 3" in output


@pytest.mark.parametrize(
    ("name", "message"), [("x.pdf", "damaged"), ("x.nc", "damaged"), ("x.csv", ".pdf and .nc")]
)
def test_a_file_without_provenance_gets_one_line(tmp_path, name, message):
    (tmp_path / name).write_text("hello")
    (line,) = Project(tmp_path).risloc("provenance", name, status=1).splitlines()
    assert message in line
