"""How much each model leaves unexplained, measured on the validation scenes."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from risloc.episode.method import Briefing
from risloc.episode.protocol import project, sensing_beam
from risloc.methods.grid.clutter import Clutter, fit_clutter, pilot_shapes, sensing_shapes
from risloc.methods.grid.poses import PoseGrid
from risloc.physics.frames import PILOT, solve_frames
from risloc.physics.hypotheses import Hypotheses
from risloc.scenario.scenes import Stream, draw_noise, draw_phases, generator

SCENES, FRAMES = 128, 20  # the same for every T, so that a short episode is a long one's start


@dataclass(frozen=True)
class Calibration:
    """The clutter in y about a block's centre, about the nearest pose, and about that pose's exact
    signals; and the clutter in y_s, with one row of strengths a sensor. No SO is explained in any.
    """

    coarse: Clutter
    fine: Clutter
    exact: Clutter
    sensing: Clutter


def _aligned_residual(data: Tensor, model: Tensor) -> Tensor:
    return data - model * (data * model.conj()).sum(dim=-1, keepdim=True).sgn()


def calibrate(briefing: Briefing, grid: PoseGrid, node_ports: Tensor) -> Calibration:
    """`node_ports` is P(r) at the lattice's nodes, [node, port]."""
    channel, layout, variance = briefing.channel, briefing.room.layout, briefing.noise_variance
    rng, scenes = generator(0, Stream.CALIBRATION, 3), briefing.validation[:SCENES]
    ris_state, bs_beam, ue_beam = (
        channel.tensor(draw_phases(rng, FRAMES, len(group)))
        for group in (layout.tunable, layout.bs, layout.ue_shape)
    )
    beams = torch.stack([sensing_beam(briefing.pilots, t, bs_beam[t]) for t in range(FRAMES)])
    ris_state = project(ris_state, briefing.room, briefing.pilots)
    frames = solve_frames(channel, ris_state, bs_beam, ue_beam, beams)

    def signals(pose: Tensor, scatterers: Tensor) -> Tensor:
        batches = zip(pose.split(16), scatterers.split(16), strict=True)
        return torch.cat([Hypotheses(channel, *batch).signals(frames) for batch in batches])

    pose, scatterers = channel.points(scenes.pose), channel.points(scenes.scatterers)
    measured = signals(pose, scatterers)
    measured += channel.tensor(np.sqrt(variance) * draw_noise(rng, *measured.shape))
    y = measured[..., 0]

    nearest = grid.nearest(pose)
    centre = ((nearest + grid.stride // 2) // grid.stride * grid.stride).int()
    white = channel.tensor(np.eye(FRAMES))
    predict = grid.predictor(node_ports @ frames.drive[..., PILOT].T, frames, white)
    alone = signals(grid.poses(nearest), scatterers[:, :0])
    coarse, fine, exact = (
        fit_clutter(_aligned_residual(y, model), pilot_shapes(frames, y), variance)
        for model in (predict(centre), predict(nearest), alone[..., 0])
    )
    left = (measured - alone)[..., 1:]
    by_sensor = [fit_clutter(one, sensing_shapes(frames), variance) for one in left.unbind(dim=2)]
    return Calibration(
        coarse, fine, exact, Clutter(variance, torch.stack([c.strength for c in by_sensor]))
    )
