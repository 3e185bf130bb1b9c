"""The networks, their loss, and the trainer."""

from itertools import islice

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import SMOKE

from risloc import Estimate, Lab, RislocError, load_settings
from risloc.config.methods import METHODS
from risloc.methods.layers import CellPair
from risloc.scenario.scenes import draw_scenes
from risloc.training.loss import mean_squares, total_loss
from risloc.training.search import propose
from risloc.training.trainer import Schedule, Trainer


def trainer_for(lab, schedule, name="proposed"):
    torch.manual_seed(0)
    return Trainer(lab.method(name), schedule, 0, (0,))


def test_a_layer_is_two_of_torchs_lstm_cells():
    pair, features = CellPair(3, 5), torch.randn(3, 7)
    hidden, cell = torch.randn(2, 2, 5, 7)
    ours = pair(features, hidden, cell)
    for side in range(2):
        plain = torch.nn.LSTMCell(3, 5, bias=True)
        for theirs, mine in [
            (plain.weight_ih, pair.input.weight.view(2, 4, 5, 3)),
            (plain.weight_hh, pair.recurrent.view(2, 4, 5, 5)),
            (plain.bias_ih, pair.input.bias.view(2, 4, 5)),
        ]:
            write, forget, read, candidate = mine[side].detach()
            theirs.data = torch.cat([write, forget, candidate / 2, read])
        plain.bias_hh.data.zero_()
        expected = plain(features.T, (hidden[side].T, cell[side].T))
        torch.testing.assert_close([state[side].T for state in ours], list(expected))


@given(st.permutations(range(2)), st.integers(-3, 3))
def test_the_loss_ignores_the_order_of_the_sos_and_whole_turns(lab, order, turns):
    scenes = draw_scenes(lab.room.floor, 2, 8, np.random.default_rng(0))
    pose, scatterers = torch.tensor(scenes.pose), torch.tensor(scenes.scatterers[:, order])
    estimate = Estimate(pose[:, :2] + 1, pose[:, 2] + 2 * np.pi * turns + 0.5, scatterers + 0.1)
    np.testing.assert_allclose(mean_squares({1: estimate}, scenes), [2, 0.25, 0.02])


def test_a_blind_guess_scores_one_a_term(lab):
    scenes, blind = lab.scenes(2000), lab.briefing.blind
    guess = Estimate(
        torch.tensor(blind.position).expand(2000, 2),
        torch.zeros(2000),
        torch.tensor(blind.scatterers).expand(2000, 2, 2),
    )
    assert total_loss(mean_squares({1: guess}, scenes), blind).item() == pytest.approx(3, abs=0.15)


@given(st.integers(1, 20_000), st.integers(1, 256))
def test_an_epoch_has_exactly_its_episodes(episodes, batch_size):
    schedule = Schedule(3, episodes, batch_size, 1e-3)
    sizes = [schedule.episodes(step) for step in range(schedule.steps)]
    assert sum(sizes) == 3 * episodes
    assert 0 < min(sizes) <= max(sizes) <= batch_size


@pytest.mark.parametrize("name", [name for name, entry in METHODS.items() if entry.network])
def test_every_weight_gets_a_gradient_through_the_channel(lab, name):
    trainer = trainer_for(lab, Schedule(1, 16, 16, 1e-3, "every_frame"), name)
    trainer.train_step()
    assert [key for key, weight in trainer.method.named_parameters() if not weight.grad.any()] == []


def test_the_networks_beat_the_blind_guess_on_an_easy_problem():
    easy = {
        "room": {
            "outline": [[0, 0], [7, 0], [7, 7], [0, 7]],
            "ue": {"region": [[4, 4], [5.5, 4], [5.5, 5.5], [4, 5.5]]},
        },
        "scenario": {"walls": 4, "n_ris": 24, "n_sensors": 20, "n_scatterers": 1},
        "pilots": {"snr_db": 50},
        "training": {"layers": 1, "units": 32, "dense_units": 64},
        "evaluation": {"validation_episodes": 256},
    }
    lab = Lab(load_settings(SMOKE, easy))
    trainer = trainer_for(lab, Schedule(2, 25_000, 64, 5e-3))
    list(trainer.steps())
    position, _, scatterer = trainer.curves[-1, 2:]
    assert scatterer < 0.85 * lab.briefing.blind.scatterer_rmse
    assert position < 0.85 * lab.briefing.blind.position_rmse


@pytest.mark.parametrize("stop", [1, 3, 4])
def test_a_resumed_run_equals_an_unbroken_one(lab, stop):
    schedule = Schedule(2, 24, 8, 1e-2)
    unbroken, broken, resumed = (trainer_for(lab, schedule) for _ in range(3))
    list(unbroken.steps())
    list(islice(broken.steps(), stop))
    resumed.restore(broken.state())
    list(resumed.steps())
    np.testing.assert_equal(resumed.state(), unbroken.state())


def test_a_loss_that_turns_nan_stops_training(lab):
    trainer = trainer_for(lab, Schedule(1, 200, 8, 1e30))
    with pytest.raises(RislocError, match=r"training diverged.*lower training\.learning_rate"):
        list(trainer.steps())


def test_the_search_finds_a_minimum_and_repeats_itself():
    space = {"a": list(range(7)), "b": [0.1, 0.2, 0.4, 0.8, 1.6, 3.2], "pinned": [5]}
    tried, losses = [], []
    for _ in range(14):
        tried.append(point := propose(space, tried, losses))
        losses.append(
            np.nan if point["b"] > 3 else (point["a"] - 4) ** 2 + np.log2(point["b"] / 0.4) ** 2
        )
    assert np.nanmin(losses) == 0
    assert propose(space, tried[:9], losses[:9]) == tried[9]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_trains_and_evaluates(lab):
    on_gpu = Lab(lab.settings.model_copy(update={"device": "cuda"}))
    trainers = [trainer_for(each, Schedule(1, 8, 8, 1e-3)) for each in (lab, on_gpu)]
    trainers[1].method.load_state_dict(trainers[0].method.state_dict())
    torch.testing.assert_close(
        trainers[1].validate().cpu(), trainers[0].validate(), rtol=1e-3, atol=0
    )
    assert np.isfinite(trainers[1].train_step())
    for name in ("bcrlb", "matched_field"):
        cube = on_gpu.evaluate(on_gpu.method(name), 5).sel(frames=6)
        assert np.median(np.hypot(*(cube.position - cube.true_position).values.T)) < 0.2
