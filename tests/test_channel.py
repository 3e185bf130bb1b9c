"""The fast channel against the dense reference, finite differences, and itself."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import SMOKE, random_design, tensors

from risloc import Lab, RislocError, load_settings
from risloc.bench.baselines import DenseChannel, ReducedLuChannel
from risloc.physics.agreement import relative_error
from risloc.physics.channel import Channel
from risloc.physics.dense import scene_channels
from risloc.physics.termination import iterate, solve_by_lu, terminate
from risloc.scenario.scenes import Scenes, draw_scenes

seeds = st.integers(0, 2**32)


@pytest.mark.parametrize("walls", [1, 4])
@pytest.mark.parametrize("reverberant", [False, True])
def test_agrees_with_dense_in_the_full_room(walls, reverberant):
    lab = Lab(load_settings({"room": {"reverberant": reverberant}, "scenario": {"walls": walls}}))
    scenes = lab.scenes(8)
    scenes.scatterers[0, 0] = (1.0, 27.625)  # an SO as close to a panel as is allowed
    scenes.pose[1] = (1.5, 27.625, 0.0)  # the UE too, pointing at it
    scenes.scatterers[2, 0] = (1.0, 54.0)  # a corner
    scenes.scatterers[3, 0] = (1.75, 27.4)  # where the table takes over from the direct product
    assert len(lab.room.layout.fence) == 720
    assert (
        relative_error(lab.channel, scenes.pose, scenes.scatterers, np.random.default_rng(0)) < 1e-4
    )


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_dense_in_random_polygons(seed):
    rng = np.random.default_rng(seed)
    corners = 5 + seed
    turns = 2 * np.pi * (np.arange(corners) + rng.uniform(-0.2, 0.2, corners)) / corners
    outline = rng.uniform(7, 11, (corners, 1)) * np.column_stack([np.cos(turns), np.sin(turns)])
    room = {
        "outline": outline.tolist(),
        "inner_walls": [[[2, -2], [2, 2]]],
        "obstacles": [[[-3, 2], [-2, 2], [-2, 3]]],
        "bs": {"position": [-1, -2], "antennas": 2 + seed},
        "ue": {"antennas": 1 + seed},
    }
    lab = Lab(load_settings(SMOKE, {"room": room, "scenario": {"n_scatterers": 3}}))
    scenes = lab.scenes(8)
    assert relative_error(lab.channel, scenes.pose, scenes.scatterers, rng) < 1e-4


@pytest.mark.parametrize("states", [(1, -1), (-1,), (1,), (1, 1j, -1, -1j)])
def test_agrees_with_dense_for_discrete_states(lab, states):
    rng, scenes = np.random.default_rng(1), lab.scenes(1)
    ris_state, bs_beam, ue_beam, sensing = random_design(lab.channel, rng, 1)
    ris_state = lab.channel.tensor(rng.choice(states, ris_state.shape))
    y, y_s = lab.links(scenes).measure(ris_state, bs_beam, ue_beam, sensing)
    mobile = lab.channel.mobile(*tensors(scenes))[0].numpy()
    to_ue, to_sensors = scene_channels(lab.room.layout, mobile, ris_state[0].numpy())
    assert y.item() == pytest.approx(ue_beam[0].numpy() @ to_ue @ bs_beam[0].numpy(), rel=1e-4)
    np.testing.assert_allclose(y_s[0], to_sensors @ sensing[0].numpy(), rtol=1e-4)


@given(seeds)
def test_scenes_are_reciprocal_and_passive(lab, seed):
    scattering = lab.links(
        draw_scenes(lab.room.floor, 2, 4, np.random.default_rng(seed))
    ).scattering
    torch.testing.assert_close(scattering, scattering.mT, atol=1e-5, rtol=0)
    n = len(lab.room.layout.tunable)
    assert torch.linalg.matrix_norm(scattering[:, :n, :n], 2).max() < 1  # so every state converges


@given(seeds)
def test_half_a_turn_reverses_the_antennas(lab, seed):
    rng = np.random.default_rng(seed)
    scenes = draw_scenes(lab.room.floor, 2, 3, rng)
    turned = Scenes(scenes.pose + np.array([0, 0, np.pi]), scenes.scatterers)
    ris_state, bs_beam, ue_beam, sensing = random_design(lab.channel, rng, 3)
    torch.testing.assert_close(
        lab.links(scenes).measure(ris_state, bs_beam, ue_beam, sensing),
        lab.links(turned).measure(ris_state, bs_beam, ue_beam.flip(1), sensing),
        atol=3e-5,
        rtol=0,
    )


@given(seeds)
def test_a_batch_equals_its_scenes(lab, seed):
    rng = np.random.default_rng(seed)
    scenes, design = draw_scenes(lab.room.floor, 2, 5, rng), random_design(lab.channel, rng, 5)
    together = lab.links(scenes).measure(*design)
    for i in range(5):
        alone = lab.links(scenes[i : i + 1]).measure(*(part[i : i + 1] for part in design))
        torch.testing.assert_close(
            alone, [signal[i : i + 1] for signal in together], atol=2e-5, rtol=0
        )


@pytest.mark.parametrize("part", range(4), ids=["ris_state", "bs_beam", "ue_beam", "sensing_beam"])
def test_gradients_match_finite_differences_of_the_dense_solver(lab, part):
    rng, scenes = np.random.default_rng(part), lab.scenes(1)
    design = random_design(lab.channel, rng, 1)
    mobile = lab.channel.mobile(*tensors(scenes))[0].numpy()
    direction = rng.standard_normal((design[part].shape[1], 2)) @ (1, 1j)

    def loss(y, y_s):
        return abs(y + 0.3j) ** 2 + (abs(y_s - 0.2) ** 2).sum()

    def dense(step):
        moved = [values[0].numpy().astype(complex) for values in design]
        moved[part] += step * direction
        to_ue, to_sensors = scene_channels(lab.room.layout, mobile, moved[0])
        return loss(moved[2] @ to_ue @ moved[1], to_sensors @ moved[3])

    expected = (dense(1e-6) - dense(-1e-6)) / 2e-6
    design[part].requires_grad_()
    loss(*lab.links(scenes).measure(*design)).backward()
    assert np.vdot(design[part].grad[0].numpy(), direction).real == pytest.approx(
        expected, rel=1e-3
    )


def test_a_scene_where_the_iteration_fails_is_solved_by_lu():
    torch.manual_seed(0)
    half = torch.randn(2, 16, 16, dtype=torch.complex64) * torch.tensor([0.02, 1.0])[:, None, None]
    state = torch.randn(2, 10, dtype=torch.complex64).sgn()
    problem = (half + half.mT).contiguous(), state, torch.randn(2, 2, 6, dtype=torch.complex64)
    assert [bool(count) for count in iterate(*problem, 1e-6)[1]] == [True, False]
    torch.testing.assert_close(
        terminate(*problem, 1e-6), solve_by_lu(*problem)[..., 10:], atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("baseline", [DenseChannel, ReducedLuChannel])
def test_the_benchmark_baselines_solve_the_same_problem(lab, baseline):
    scenes, channel = lab.scenes(3), baseline(lab.channel, lab.reduction)
    assert relative_error(channel, scenes.pose, scenes.scatterers, np.random.default_rng(0)) < 1e-4


def test_a_scene_outside_the_room_is_refused(lab):
    scenes = lab.scenes(1)
    scenes.pose[0, 0] = -3
    with pytest.raises(RislocError, match="UE stands outside"):
        lab.links(scenes)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_dense(lab):
    scenes, channel = lab.scenes(8), Channel(lab.room.layout, lab.reduction, "cuda")
    assert relative_error(channel, scenes.pose, scenes.scatterers, np.random.default_rng(0)) < 1e-4
