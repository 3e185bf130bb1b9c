"""The physics-based locator and its parts."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import SMOKE, random_design, tensors

from risloc import Lab, load_settings
from risloc.analysis.metrics import METRICS, position_error, scatterer_errors
from risloc.methods.matching.backdrop import Backdrop, place
from risloc.methods.matching.design import Doubt, confusion, design
from risloc.methods.matching.evidence import Evidence
from risloc.methods.matching.scene import SceneFitter
from risloc.physics.frames import PILOT, solve_frames
from risloc.physics.hypotheses import Hypotheses

seeds = st.integers(0, 2**32)


def random_frames(lab, count, seed=0):
    return solve_frames(
        lab.channel, *random_design(lab.channel, np.random.default_rng(seed), count)
    )


@pytest.mark.parametrize("added", ["UE", "SO"])
def test_one_more_object_adds_nearly_what_the_exact_channel_says(lab, added):
    frames, (pose, scatterers) = random_frames(lab, 4), tensors(lab.scenes(1))
    if added == "UE":
        known, parameters = Hypotheses(lab.channel, pose, scatterers, with_ue=False), pose
    else:
        known, parameters = Hypotheses(lab.channel, pose, scatterers[:, :1]), scatterers[:, 1]
    backdrop = Backdrop(known, frames)
    expected = Hypotheses(lab.channel, pose, scatterers).signals(frames) - backdrop.signals
    error = backdrop.added(place(known, parameters)) - expected
    for signal in (slice(0, 1), slice(1, None)):
        assert error[..., signal].norm() < 0.2 * expected[..., signal].norm()


def test_the_map_of_the_field_holds_what_known_sos_radiate(lab):
    frames, rows = random_frames(lab, 2), lab.channel.rows
    known = Hypotheses(lab.channel, *tensors(lab.scenes(1)), with_ue=False)
    backdrop, node = Backdrop(known, frames), (rows.nodes - 5).norm(dim=1).argmin()
    mapped = backdrop.pilot_field(rows.table[:, : lab.room.layout.n_ports])[node]
    at_centre = place(known, rows.nodes[node, None]).coupling[0, 0] @ backdrop.strengths[..., PILOT]
    torch.testing.assert_close(mapped, at_centre, rtol=1e-3, atol=1e-5)


@given(seeds)
def test_the_joint_fit_returns_to_the_truth_whatever_the_phase_of_y(lab, seed):
    rng, frames = np.random.default_rng(seed), random_frames(lab, 8, seed)
    pose, scatterers = tensors(lab.scenes(1))
    signals = Hypotheses(lab.channel, pose, scatterers).signals(frames)[0]
    signals[:, 0] *= np.exp(1j * rng.uniform(0, 7))
    evidence = Evidence(signals, 1e-2 * torch.eye(8).repeat(5, 1, 1), 1e-8)
    truth = torch.cat([pose, scatterers.flatten(1)], dim=1)
    start = truth + torch.tensor(rng.uniform(-0.03, 0.03, truth.shape))
    fit = SceneFitter(lab.channel, lab.room.floor).fit(evidence, frames, start, 6)
    torch.testing.assert_close(fit.parameters, truth, rtol=0, atol=1e-3)


def test_the_design_tells_candidates_apart_better_than_random_ones(lab):
    pose, scatterers = tensors(lab.scenes(1))
    rivals = pose + torch.tensor([[0, 0, 0], [0.5, 0, 0], [0, 0.5, 0], [0, 0, 0.3]])
    known = Hypotheses(lab.channel, pose, scatterers[:, :0], with_ue=False)
    gain = torch.full((1, 4, 5), 0.05 / lab.briefing.noise_variance**0.5)
    doubt, rng = (
        Doubt(known, rivals[None], torch.full((1, 4), 0.25), gain),
        np.random.default_rng(0),
    )

    def confused(*parts):
        frames = solve_frames(lab.channel, *parts, torch.ones_like(parts[1]))
        signals = Backdrop(known, frames).added(place(known, rivals))
        return confusion(signals.view(gain.shape) * gain, doubt.weight)

    starts = [random_design(lab.channel, rng, 1)[:3] for _ in range(20)]
    action = design(lab.briefing, 0, doubt, starts[0], 6)
    assert confused(*vars(action).values()) < min(confused(*start).detach() for start in starts)


def test_it_finds_the_ue_and_the_sos_off_the_grid(lab):
    longer = Lab(
        lab.settings.model_copy(
            update={"pilots": lab.settings.pilots.model_copy(update={"frames": 12})}
        )
    )
    cube = longer.evaluate(longer.method("matched_field"), 20, bound=True).sel(frames=12)
    errors = position_error(cube)
    assert errors.max() < 0.05
    assert np.median(errors) < 0.01  # the grid's floor is 0.04
    assert np.mean(scatterer_errors(cube) < 1) > 0.9
    assert METRICS["region_coverage"].values(cube).mean() >= 0.8
    assert 0.7 < np.sqrt(np.mean((errors / cube.position_crb.values) ** 2)) < 3


@pytest.mark.parametrize(
    "odd",
    [
        {"pilots": {"frames": 1}},
        {"pilots": {"frames": 7, "snr_db": -30, "sensing_beam": "bs_beam"}},
        {"pilots": {"frames": 7, "snr_db": 90, "ris_states": "1bit"}},
        {"pilots": {"frames": 7}, "room": {"ue": {"antennas": 1}, "bs": {"antennas": 1}}},
        {"pilots": {"frames": 7}, "mismatch": {"displacement": 0.5, "common_phase_deg": 180}},
    ],
)
def test_the_grid_methods_answer_in_odd_settings(odd):
    lab = Lab(load_settings(SMOKE, odd))
    for name in ("matched_field", "bcrlb"):
        cube = lab.evaluate(lab.method(name), 2)
        assert ((cube.position > 0) & (cube.position < 10)).all()


def test_the_bound_is_that_of_the_played_design(lab):
    quiet = replace(lab.briefing, noise_variance=lab.briefing.noise_variance / 100)
    method = lab.method("random_design")
    cube = lab.evaluate(method, 4, frames=[4], bound=True)
    method.briefing = quiet
    quieter = lab.evaluate(method, 4, frames=[4], bound=True)
    assert (cube.position_crb.diff("frames") < 0).all()
    np.testing.assert_allclose(cube.position_crb, 10 * quieter.position_crb, rtol=0.01)
