"""The next frame's design: the one under which the remaining candidates differ most."""

from dataclasses import dataclass

import torch
from torch import Tensor

from risloc.episode.method import Action, Briefing
from risloc.episode.protocol import project, sensing_beam
from risloc.methods.grid.descent import descend
from risloc.methods.matching.backdrop import Backdrop, place
from risloc.physics.frames import solve_frames
from risloc.physics.hypotheses import Hypotheses

TAIL = 2.0  # of the kernel; a Gaussian's gradient would vanish between distant candidates


@dataclass(frozen=True)
class Doubt:
    """Candidates for objects of one kind, beside the scene `known`.

    Attributes:
        parameters: poses or centres, [object, candidate, ·].
        weight: sums to 1 for each object, [object, candidate].
        gain: turns and scales a candidate's signals to units of the noise, [object, candidate, signal].
    """

    known: Hypotheses
    parameters: Tensor
    weight: Tensor
    gain: Tensor


def confusion(signals: Tensor, weight: Tensor) -> Tensor:
    """Minus a pairwise (Bhattacharyya) estimate of what a frame tells of which candidate is true.

    `signals` is [object, candidate, signal], in units of the noise.
    """
    flat = torch.view_as_real(signals).flatten(2)
    products = flat @ flat.mT
    own = products.diagonal(dim1=1, dim2=2)
    distance = (own[:, :, None] + own[:, None] - 2 * products).clamp_min(0)
    alike = (1 + distance / (4 * TAIL)) ** -TAIL
    return (weight * (alike @ weight[..., None])[..., 0].log()).sum()


def design(briefing: Briefing, frame: int, doubt: Doubt, start: list[Tensor], steps: int) -> Action:
    candidates = place(doubt.known, doubt.parameters.flatten(0, 1))

    def objective(ris_state: Tensor, bs_beam: Tensor, ue_beam: Tensor) -> Tensor:
        state = project(ris_state, briefing.room, briefing.pilots)
        beam = sensing_beam(briefing.pilots, frame, bs_beam)
        frames = solve_frames(briefing.channel, state, bs_beam, ue_beam, beam)
        signals = Backdrop(doubt.known, frames).added(candidates).view(doubt.gain.shape)
        return confusion(signals * doubt.gain, doubt.weight)

    return Action(*descend(objective, start, steps))
