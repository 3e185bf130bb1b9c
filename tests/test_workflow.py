"""A real run of the default target, and what it leaves."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pypdf import PdfReader
from support import SMOKE, Project

from risloc import Lab, RislocError, load_settings
from risloc.plan.figures import Plan

PICTURES = ["error_map", "field", "learning_curves", "posterior"]


def test_every_figure_has_embedded_fonts_and_fits_the_page(built):
    for name in [f"fig{n}" for n in range(1, 9)] + [f"extra/{picture}" for picture in PICTURES]:
        (page,) = PdfReader(built.path / f"figures/{name}.pdf").pages
        assert page.mediabox.width <= 7.16 * 72 + 0.1
        for font in page["/Resources"]["/Font"].values():
            assert "/FontFile2" in font.get_object()["/DescendantFonts"][0]["/FontDescriptor"]


def test_a_figure_says_how_little_it_was_trained(built):
    text = PdfReader(built.path / "figures/fig6.pdf").pages[0].extract_text()
    assert "128 episodes, 0.006% of the paper's" in text
    assert Plan(load_settings()).note == ""
    assert "10% of the paper's" in Plan(load_settings({"preset": "draft"})).note


def test_each_csv_row_follows_from_the_cube_that_it_names(built):
    table = pd.read_csv(built.path / "figures/fig6.csv")
    assert list(table) == ["panel", "series", "x", "y", "low", "high", "episodes", "source"]
    assert set(table.series) == {"proposed", "beamforming_free", "ue_only", "bcrlb", "blind_guess"}
    assert len(table) == 10
    for row in table.itertuples():
        cube = xr.load_dataset(built.path / row.source).sel(frames=4)
        estimate = cube.blind_position if row.series == "blind_guess" else cube.position
        rmse = np.sqrt(((estimate - cube.true_position) ** 2).sum("axis").mean())
        assert row.y == pytest.approx(float(rmse), rel=1e-4)
        assert row.low <= row.y <= row.high
        assert f"nris{row.x}_" in row.source


def test_a_point_in_several_figures_is_computed_once(built):
    tables = {n: pd.read_csv(built.path / f"figures/fig{n}.csv") for n in (3, 4, 6)}
    assert tables[3].query("series == 'bcrlb'").source.nunique() == 1  # one run gives every T
    sources = [set(table.query("series == 'proposed'").source) for table in tables.values()]
    assert len(set.intersection(*sources)) == 1


def test_cubes_open_in_plain_xarray(built):
    for path in built.path.glob("results/*/*.nc"):
        assert xr.load_dataset(path).attrs["format_version"] == 1
    dataset = xr.load_dataset(built.one("results/datasets/*nris12*.nc"))
    assert all("units" in variable.attrs for variable in dataset.values())
    assert dataset.sizes["scene"] == 16
    assert dataset.attrs["scene_seed"] == 0
    assert dataset.attrs["channel_error"] < 1e-4


def test_no_training_reads_a_test_scene(built):
    for folder in ("search", "models", "fine_tuned"):
        for path in built.path.glob(f"results/{folder}/*.nc"):
            assert not any("test_scenes" in source for source in built.contents(path))


def test_every_training_uses_the_searchs_winner(built):
    search = xr.load_dataset(built.one("results/search/*.nc"))
    winner = json.loads(search.attrs["hyperparameters"])
    assert search.sizes["trial"] == 2
    assert winner["layers"] == search.layers[search.validation_loss.argmin("trial")]
    models = [*built.path.glob("results/models/*.nc"), *built.path.glob("results/fine_tuned/*.nc")]
    assert len(models) == 9
    for path in models:
        model = xr.load_dataset(path)
        assert json.loads(model.attrs["hyperparameters"]) == winner
        assert np.isfinite(model.validation_loss).all()
    assert "the winner is" in built.output


def test_a_pinned_hyperparameter_leaves_the_search():
    def search(**training):
        return Plan(load_settings({"training": training})).points.search

    assert search(units=30).settings["space"]["units"] == [30]
    assert search(units=30, layers=1, learning_rate=0.1, batch_size=8) is None
    assert Plan(load_settings({"preset": "draft"})).points.search is None


def test_the_library_gets_a_models_stored_errors_again(built):
    lab = Lab(load_settings(SMOKE))
    cube = lab.evaluate(lab.load(built.one("results/models/proposed_*nris12*.nc")), 6)
    stored = xr.load_dataset(built.one("results/evaluations/proposed_*nris12*_t4_*.nc"))
    np.testing.assert_allclose(cube.position, stored.position, atol=1e-3)
    with pytest.raises(RislocError, match="another room or scenario"):
        lab.load(built.one("results/models/proposed_*nris8*.nc"))


def test_the_claims_and_the_report(project):
    claims = pd.read_csv(project.path / "figures/claims.csv")
    assert list(claims.claim) == list(range(1, 14))
    assert set(claims.verdict) <= {"reproduced", "contradicted", "inconclusive"}
    project.snakemake("--report", "report.html")
    page = (project.path / "report.html").read_text("utf-8")
    assert "Every learned method beats bcrlb" in page
    assert "Position error against the number of RIS elements" in page
    assert len(set(re.findall(r"fig\d\.png", page))) == 8


def test_the_papers_plan(tmp_path):
    project = Project.new(tmp_path / "study")
    figure, paper = project.counts("figures/fig6.pdf", files=()), project.counts(files=())
    assert (figure["generate_dataset"], figure["train_model"]) == (12, 36)
    assert (paper["generate_dataset"], paper["train_model"], paper["tune_hyperparameters"]) == (
        17,
        41,
        1,
    )
    scratch = project.counts(
        "figures/fig3.pdf", "--config", "training={sweep_points: from_scratch}", files=()
    )
    assert (scratch["train_model"], scratch["fine_tune_model"]) == (21, 0)
    output = project.snakemake("figures/fig6.pdf", "--dry-run", "--quiet", files=())
    assert re.search(
        r"\d+ jobs .* 81,168,000 training and 48,000 test episodes.*hours.*draft.*quick", output
    )


def test_the_benchmark_reports_every_key(built):
    results = json.loads(built.risloc("bench", "--json", "--configfile", "smoke.yaml"))
    for key in (
        "channel_vs_dense",
        "channel_vs_reduced_lu",
        "training_vs_autograd_lu",
        "bcrlb_vs_exhaustive",
    ):
        ours, theirs = results["seconds"][key]
        assert results[key] == pytest.approx(theirs / ours)
    assert 0 < results["max_relative_error"] < 1e-4
