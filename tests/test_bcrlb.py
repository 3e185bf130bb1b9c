"""The grid baseline and its parts."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from support import random_design, tensors

from risloc.analysis.metrics import position_error, scatterer_errors
from risloc.episode.information import pose_bound
from risloc.episode.loop import play_numbered
from risloc.methods.grid.clutter import Clutter, fit_clutter, sensing_shapes
from risloc.methods.grid.poses import Cells, PoseGrid
from risloc.physics.dense import scene_channels
from risloc.physics.frames import PILOT, solve_frames
from risloc.physics.hypotheses import Hypotheses
from risloc.scenario.scenes import Stream


@pytest.fixture(scope="module")
def bcrlb(lab):
    return lab.method("bcrlb")


def random_frames(lab, count):
    design = random_design(lab.channel, np.random.default_rng(0), count)
    return design, solve_frames(lab.channel, *design)


def test_signals_and_their_derivatives_match_the_dense_solver(lab):
    (design, frames), scenes = random_frames(lab, 2), lab.scenes(1)
    signals, jacobian = Hypotheses(lab.channel, *tensors(scenes)).linearise(frames)

    def dense(theta):
        mobile = lab.channel.mobile(
            torch.tensor(theta[None, :3]), torch.tensor(theta[3:]).view(1, -1, 2)
        )
        rows = []
        for ris_state, bs_beam, ue_beam, sensing in zip(
            *(part.numpy() for part in design), strict=True
        ):
            to_ue, to_sensors = scene_channels(lab.room.layout, mobile[0].numpy(), ris_state)
            rows.append([ue_beam @ to_ue @ bs_beam, *(to_sensors @ sensing)])
        return np.array(rows)

    theta = np.concatenate([scenes.pose[0], scenes.scatterers.ravel()])
    np.testing.assert_allclose(signals[0], dense(theta), atol=1e-5)
    for parameter, step in enumerate(1e-6 * np.eye(len(theta))):
        expected = (dense(theta + step) - dense(theta - step)) / 2e-6
        for signal in (slice(0, 1), slice(1, None)):
            error = jacobian[0, :, signal, parameter].numpy() - expected[:, signal]
            assert np.linalg.norm(error) < 2e-3 * np.linalg.norm(expected[:, signal])


def test_an_absent_so_leaves_no_trace(lab):
    (_, frames), (pose, scatterers) = random_frames(lab, 2), tensors(lab.scenes(1))
    absent = Hypotheses(lab.channel, pose, scatterers, torch.tensor([[True, False]]))
    torch.testing.assert_close(
        absent.signals(frames), Hypotheses(lab.channel, pose, scatterers[:, :1]).signals(frames)
    )


def test_the_schur_complement_gives_the_inverses_corner():
    root = torch.randn(7, 12, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(pose_bound(root @ root.T), torch.linalg.inv(root @ root.T)[:3, :3])


@pytest.mark.parametrize(("cell", "orientations"), [(0.1, 96), (0.06, 100), (0.25, 7)])
def test_the_blocks_cover_every_pose(lab, cell, orientations):
    floor = lab.room.floor
    grid = PoseGrid(
        lab.channel, Cells(floor.interior, floor.ue_region, cell, lab.channel.device), orientations
    )
    index, allowed = grid.around(grid.blocks, grid.members)
    covered = torch.zeros(*grid.cells.allowed.shape, orientations, dtype=torch.bool)
    covered[tuple(index[allowed].long().T)] = True
    assert torch.equal(covered, grid.cells.allowed[..., None].expand_as(covered))


def test_the_screening_model_is_close_to_the_exact_one(lab, bcrlb):
    (_, frames), grid = random_frames(lab, 8), bcrlb.grid
    pose, scatterers = tensors(lab.scenes(30))
    index, field = grid.nearest(pose), bcrlb.record.ports @ frames.drive[..., PILOT].T
    screened = grid.predictor(field, frames, torch.eye(8, dtype=torch.complex64))(index)
    exact = Hypotheses(lab.channel, grid.poses(index), scatterers[:, :0]).signals(frames)[..., 0]
    assert ((screened - exact).norm(dim=1) / exact.norm(dim=1)).median() < 0.3


def test_the_clutter_fit_recovers_known_strengths(lab):
    shapes, truth = (
        sensing_shapes(random_frames(lab, 12)[1]),
        Clutter(0.01, torch.tensor([2.0, 0.3])),
    )
    torch.manual_seed(0)
    scale = torch.distributions.Gamma(4.0, 4.0).sample((2000, 1)).rsqrt()
    residual = scale * torch.randn(2000, 12, dtype=torch.complex128) @ truth.factor(shapes).T
    fitted = fit_clutter(residual.to(torch.complex64), shapes, 0.01)
    np.testing.assert_allclose(fitted.strength, truth.strength, rtol=0.1)


def test_pruning_finds_the_exhaustive_searchs_answer(lab, bcrlb):
    scenes, exhaustive = lab.scenes(30), lab.method("bcrlb")
    exhaustive.prune = False
    for number in range(30):
        outcome = play_numbered(
            bcrlb, lab.channel, scenes, 0, Stream.TEST, range(number, number + 1)
        )
        exhaustive.start(1, np.random.default_rng(0))
        for observation in outcome.observations:
            exhaustive.observe(observation)
        both = bcrlb.grid.nearest(torch.stack([bcrlb.belief.pose, exhaustive.belief.pose]))
        pruned_score, best_score = exhaustive.exact_scores(both, exhaustive.belief.scatterers)
        assert pruned_score > best_score - 1


def test_the_designed_state_beats_random_states_on_eq_31(lab, bcrlb):
    scenes, rng = lab.scenes(4), np.random.default_rng(0)
    for number in range(4):
        outcome = play_numbered(
            bcrlb, lab.channel, scenes, 0, Stream.TEST, range(number, number + 1)
        )
        bcrlb.start(1, rng)
        for observation in outcome.observations[:number]:
            bcrlb.observe(observation)
        bound = bcrlb.objective(number)
        at_random = [bound(state) for state in random_design(lab.channel, rng, 30)[0].split(1)]
        assert bound(bcrlb.act(number).ris_state) < min(at_random)


def test_it_finds_the_ue_and_the_sos(lab, bcrlb):
    cube = lab.evaluate(bcrlb, 20).sel(frames=6)
    assert np.median(position_error(cube)) < 0.1
    assert np.mean(scatterer_errors(cube) < 1) > 0.3
    assert (cube.position_bound > 0).all()


def test_a_short_episode_is_the_start_of_a_long_one(lab, bcrlb):
    short = type(bcrlb)(
        replace(lab.briefing, pilots=lab.settings.pilots.model_copy(update={"frames": 4})),
        **lab.settings.bcrlb.model_dump(),
    )
    short.calibrate()
    np.testing.assert_array_equal(
        lab.evaluate(short, 3).position.sel(frames=4),
        lab.evaluate(bcrlb, 3, [4]).position.sel(frames=4),
    )
