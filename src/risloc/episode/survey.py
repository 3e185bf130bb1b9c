"""The channel under random designs: the noise level and the networks' input scales come from it."""

import numpy as np
import torch
from torch import Tensor

from risloc.config.settings import PilotSettings
from risloc.episode.protocol import project, sensing_beam
from risloc.physics.channel import Channel
from risloc.scenario.room import Room
from risloc.scenario.scenes import Scenes, Stream, draw_phases, draw_scenes, generator

SCENES_AT_ONCE = 128
POWER_SCENES, POWER_FRAMES = 4096, 8


def survey(
    room: Room,
    channel: Channel,
    scenes: Scenes,
    pilots: PilotSettings,
    frames: int,
    rng: np.random.Generator,
) -> tuple[Tensor, Tensor]:
    """Noiseless y [scene, frame] and y_s [scene, frame, sensor] for random states and beams."""
    layout, signals = channel.layout, []
    for start in range(0, len(scenes), SCENES_AT_ONCE):
        some = scenes[start : start + SCENES_AT_ONCE]
        links = channel.links(some.pose, some.scatterers)
        measured = []
        for frame in range(frames):
            ris_state, bs_beam, ue_beam = (
                channel.tensor(draw_phases(rng, len(some), len(group)))
                for group in (layout.tunable, layout.bs, layout.ue_shape)
            )
            beam = sensing_beam(pilots, frame, bs_beam)
            y, y_s = links.measure(project(ris_state, room, pilots), bs_beam, ue_beam, beam)
            measured.append(torch.cat([y[:, None], y_s], dim=1))
        signals.append(torch.stack(measured, dim=1))
    both = torch.cat(signals)
    return both[..., 0], both[..., 1:]


def mean_power(room: Room, channel: Channel, seed: int) -> float:
    """E|y|² over scenes, beams and RIS states. σ² is this over the SNR."""
    rng = generator(seed, Stream.CALIBRATION, 0)
    scenes = draw_scenes(room.floor, room.scenario.n_scatterers, POWER_SCENES, rng)
    y, _ = survey(room, channel, scenes, PilotSettings(), POWER_FRAMES, rng)
    return y.abs().double().square().mean().item()
