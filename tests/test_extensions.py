"""The controls, the wrong maps, and the figures that show them."""

import numpy as np
import pandas as pd
import pytest
import torch
from support import random_design

from risloc.config.settings import Mismatch
from risloc.episode.loop import play_numbered
from risloc.episode.mismatch import true_channel
from risloc.scenario.room import displaced
from risloc.scenario.scenes import Stream


def signals(lab, scenes, **mismatch):
    design = [
        part.expand(len(scenes), -1)
        for part in random_design(lab.channel, np.random.default_rng(0), 1)
    ]
    links = true_channel(lab.briefing, Mismatch(**mismatch)).links(scenes.pose, scenes.scatterers)
    y, y_s = links.measure(*design)
    return torch.cat([y[:, None], y_s], dim=1)


@pytest.mark.parametrize(
    ("name", "adapts"), [("random_design", False), ("learned_design", False), ("proposed", True)]
)
def test_only_an_adaptive_design_differs_between_episodes(lab, name, adapts):
    outcome = play_numbered(lab.method(name), lab.channel, lab.scenes(2), 0, Stream.TEST, range(2))
    last, first = (
        outcome.observations[-1].action.ris_state,
        outcome.observations[0].action.ris_state,
    )
    assert torch.allclose(last[0], last[1]) != adapts
    assert not torch.allclose(first, last)


def test_only_the_oracle_is_told_the_sos(lab):
    told = []
    for name in ("oracle_scatterers", "proposed", "matched_field"):
        method = lab.method(name)
        method.reveal = lambda _, name=name, reveal=method.reveal: (told.append(name), reveal(_))
        lab.evaluate(method, 1)
    assert told == ["oracle_scatterers"]


def test_a_displacement_moves_each_wall_and_element_by_its_distance(lab):
    moved = displaced(lab.room, 0.2)
    assert moved.floor.interior.bounds == pytest.approx((-0.2, -0.2, 8.2, 10.2))
    shift = moved.layout.tunable - lab.room.layout.tunable
    np.testing.assert_allclose(np.abs(shift), 0.2)


@pytest.mark.parametrize(
    ("key", "small", "large"), [("displacement", 0.001, 0.1), ("ris_phase_deg", 0.3, 30)]
)
def test_the_channel_strays_in_step_with_the_mismatch(lab, key, small, large):
    scenes = lab.scenes(8)
    little, much = (
        (signals(lab, scenes, **{key: v}) - signals(lab, scenes)).norm() for v in (small, large)
    )
    assert 30 < much / little < 150


def test_a_common_phase_turns_all_of_an_episodes_signals_alike(lab):
    ratio = signals(lab, lab.scenes(8), common_phase_deg=180) / signals(lab, lab.scenes(8))
    torch.testing.assert_close(ratio, ratio[:, :1].sgn().expand_as(ratio), atol=1e-3, rtol=0)
    assert ratio[:, 0].angle().std() > 1


def test_a_scenes_errors_do_not_depend_on_its_batch(lab):
    scenes, wrong = lab.scenes(3), {"extra_scatterers": 1, "ris_phase_deg": 30}
    torch.testing.assert_close(signals(lab, scenes, **wrong)[2:], signals(lab, scenes[2:], **wrong))
    assert not torch.allclose(
        signals(lab, scenes, extra_scatterers=1), signals(lab, scenes), atol=1e-3
    )


def test_the_extensions_plan_every_figure_and_leave_the_papers_alone(built, project):
    jobs = project.planned("extensions")
    assert len(jobs["plot_sweep"]) == 10
    trained = {path.split("/")[-1].split("_walls")[0] for path in jobs["train_model"]}
    assert trained >= {"random_design", "learned_design", "oracle_scatterers"}
    assert not list(built.path.glob("results/evaluations/matched_field*"))


def test_a_wrong_map_figure_needs_no_new_training(project):
    arguments = ["figures/extra/wrong_displacement.pdf", "--config", "methods=[proposed]"]
    assert "train_model" not in project.snakemake(*arguments, "--cores", "2").split("Job stats")[1]
    table = pd.read_csv(project.path / "figures/extra/wrong_displacement.csv").query("panel == 'a'")
    assert set(table.series) == {"proposed", "matched_field", "blind_guess"}
    for name in ("proposed", "matched_field"):
        rows = table[table.series == name]
        assert (list(rows.x), rows.y.nunique()) == ([0, 0.1], 2)
