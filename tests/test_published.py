"""Publishing a run, and checking it in a fresh clone."""

import contextlib
import json
import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import ROOT, Project

from risloc import Lab
from risloc.analysis.metrics import position_error
from risloc.errors import RislocError
from risloc.store.published import unpacked

RUN = "results/published/paper"
OURS = ROOT / "results/published"
PRESETS = sorted(path.name for path in OURS.iterdir())


def clone_of(published, path):
    """A new project that holds nothing but the folder `published`."""
    clone = Project.new(path)
    shutil.copytree(published, clone.path / "results/published")
    return clone


@pytest.fixture(scope="module")
def publisher(built, tmp_path_factory):
    project = built.copy(tmp_path_factory.mktemp("publisher") / "my study")
    project.snakemake("publish", "--cores", "1")
    return project


@pytest.fixture
def clone(publisher, tmp_path):
    return clone_of(publisher.path / "results/published", tmp_path / "a clone")


def test_a_clone_redraws_the_same_figures_and_names_a_wrong_table(clone, built):
    table = clone.path / RUN / "fig6.csv"
    numbers = pd.read_csv(table)
    numbers.loc[0, "y"] *= 1.001
    numbers.to_csv(table, index=False)
    output = clone.snakemake("published", "--cores", "2", status=1)
    assert f"the cubes don't give the numbers of {RUN}/fig6.csv\n" in output

    assert [path.name for path in (clone.path / "results").iterdir()] == ["published"]
    originals = [p for p in (built.path / "figures").rglob("*.*") if p.suffix != ".pdf"]
    assert len(originals) == 20
    for original in originals:
        redrawn = (
            clone.path / "figures/published/paper" / original.relative_to(built.path / "figures")
        )
        assert redrawn.read_bytes() == original.read_bytes(), original
    clone.risloc("provenance", "figures/published/paper/fig3.pdf", "--verify")


def test_verify_lists_what_was_not_shipped_and_fails_on_what_is_lost(clone):
    verify = ("provenance", f"{RUN}/fig6.pdf", "--verify")
    *absent, total = clone.risloc(*verify).splitlines()
    assert total == "15 of 15 files match their records. 8 were not shipped."
    folders = {line.removeprefix("not shipped: results/").split("/")[0] for line in absent}
    assert folders == {"datasets", "test_scenes", "noise", "models", "summaries"}

    (clone.path / RUN / "weights/ue_only.nc").unlink()
    (clone.path / RUN / "fig6.csv").unlink()
    output = clone.risloc(*verify, status=1)
    assert "missing: results/models/ue_only" in output
    assert f"missing: {RUN}/fig6.csv" in output

    archive = clone.path / RUN / "cubes.tar.xz"
    archive.write_bytes(archive.read_bytes()[:-2000])
    assert "cubes.tar.xz is damaged" in clone.risloc(*verify, status=1)


def test_the_summary_follows_from_the_archived_cubes(clone, built):
    with tarfile.open(clone.path / RUN / "cubes.tar.xz") as archive:
        archive.extractall(clone.path, filter="data")
    summary = pd.read_csv(clone.path / RUN / "summary.csv")
    evaluations = (built.path / "results/evaluations").glob("*.nc")
    assert set(summary.source) == {str(path.relative_to(built.path)) for path in evaluations}
    assert not summary.duplicated(["n_ris", "method", "frames"]).any()
    for row in summary.itertuples():
        cube = xr.load_dataset(clone.path / row.source).sel(frames=row.frames)
        error = np.linalg.norm(cube.position - cube.true_position, axis=1)
        assert row.position_rmse == pytest.approx(np.sqrt(np.mean(error**2)), rel=1e-5)
        assert f"{row.method}_walls{row.walls}_nris{row.n_ris}_" in row.source


def test_publishing_trains_nothing_and_loses_nothing(publisher, tmp_path):
    project = publisher.copy(tmp_path / "half done")
    run = project.path / RUN
    project.one("results/evaluations/ue_only*nris8*").unlink()
    before = {path: path.read_bytes() for path in run.rglob("*.*")}
    assert "holds claims, fig6, which these settings have not built" in project.snakemake(
        "publish", "--cores", "1", status=1
    )
    assert {path: path.read_bytes() for path in run.rglob("*.*")} == before

    shutil.rmtree(run)
    assert "rule evaluate_method" not in project.snakemake("publish", "--cores", "1")
    assert (run / "fig5.pdf").exists() and not (run / "fig6.pdf").exists()


def test_an_edited_table_is_not_published(publisher, tmp_path):
    project = publisher.copy(tmp_path / "edited")
    table, published = project.one("results/plots/fig6-*.csv"), project.path / RUN / "fig6.csv"
    before = published.read_bytes()
    table.write_bytes(before.replace(b"proposed", b"mine"))
    assert f"{table.name} is altered" in project.snakemake("publish", "--cores", "1", status=1)
    assert published.read_bytes() == before

    table.unlink()
    project.snakemake("publish", "--cores", "1")
    assert table.read_bytes() == published.read_bytes() == before


def test_an_empty_project_has_nothing_to_publish_or_redraw(tmp_path):
    project = Project.new(tmp_path / "empty")
    assert "build a figure first" in project.snakemake("publish", "--cores", "1", status=1)
    assert "holds no run" in project.snakemake("published", "--cores", "1", status=1)


def test_our_runs_are_small_and_a_clone_redraws_them(tmp_path):
    assert sum(path.stat().st_size for path in OURS.rglob("*.*")) < 25e6
    clone = clone_of(OURS, tmp_path / "a clone")
    assert "tables equal the published ones" in clone.snakemake(
        "published", "--cores", "2", files=()
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_our_runs_verify_and_came_from_clean_commits(preset):
    file = OURS / preset / "fig5.pdf"
    answer = json.loads(Project(ROOT).risloc("provenance", file, "--verify", "--json"))
    assert answer["verification"]["checked"] == 10 + (preset == "paper")  # the search
    assert answer["verification"]["not_shipped"]
    assert {record["dirty"] for record in answer["records"].values()} == {False}


@pytest.fixture(scope="module")
def paper_lab():
    return Lab(tabulate=False)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_shipped_weights_get_their_published_errors_again(paper_lab, preset):
    summary = pd.read_csv(OURS / preset / "summary.csv").query(
        "room == 'paper' and walls == 4 and n_ris == 100 and n_scatterers == 4 and n_sensors == 8"
        " and frames == 21 and snr_db == 30"
    )
    with unpacked(OURS / preset) as files:
        for name in ("proposed", "beamforming_free", "ue_only"):
            (source,) = summary.source[summary.method == name]
            stored = xr.load_dataset(files[source]).isel(episode=slice(32))
            again = paper_lab.evaluate(paper_lab.load(name, published=preset), episodes=32)
            errors = [position_error(cube.sel(frames=21)) for cube in (again, stored)]
            np.testing.assert_allclose(*errors, atol=0.02)


def test_shipped_weights_are_never_taken_unasked_or_for_another_room(paper_lab, lab, tmp_path):
    with contextlib.chdir(tmp_path), pytest.raises(RislocError, match="or pass published="):
        paper_lab.load("proposed")
    with pytest.raises(RislocError, match="another room"):
        lab.load("proposed", published="draft")
    with pytest.raises(RislocError, match=r"only .*proposed at draft"):
        lab.load("proposed", published="quick")
