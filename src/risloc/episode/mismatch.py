"""A true room that differs from the one that a method is told of, or was trained in."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from risloc.config.settings import Mismatch
from risloc.episode.method import Briefing
from risloc.physics.channel import TOLERANCE, Channel, Links, Points
from risloc.physics.reduction import reduce_static
from risloc.scenario.room import displaced
from risloc.scenario.scenes import Stream, draw_scatterer, generator


@dataclass(frozen=True, kw_only=True)
class SkewedLinks(Links):
    """Links with phase errors.

    Attributes:
        ris_error: turns each element's state, [scene, element].
        common: turns y and y_s, [scene].
    """

    ris_error: Tensor
    common: Tensor

    def solve(self, ris_state: Tensor, drive: Tensor) -> Tensor:
        return super().solve(ris_state * self.ris_error, drive) * self.common[:, None, None]


class WrongChannel(Channel):
    """A scene's errors last for its episode. They follow from its pose alone, so every method
    meets the same ones, and a larger mismatch only scales them.
    """

    def __init__(self, briefing: Briefing, mismatch: Mismatch) -> None:
        room, told = briefing.room, briefing.channel
        reduction = told.reduction
        if mismatch.displacement:
            room = displaced(room, mismatch.displacement)
            reduction = reduce_static(room.layout, briefing.room.probes())
        super().__init__(room.layout, reduction, told.device, tabulate=False)
        self.floor, self.mismatch = briefing.room.floor, mismatch

    def links(self, pose: Points, scatterers: Points, tolerance: float = TOLERANCE) -> Links:
        mismatch, phases, crowded = self.mismatch, [], []
        for one, centres in zip(np.asarray(pose), np.asarray(scatterers)[:, None], strict=True):
            rng = generator(0, Stream.MISMATCH, *one.view(np.uint64).tolist())
            for _ in range(mismatch.extra_scatterers):
                added = draw_scatterer(self.floor, one[None, :2], centres, rng.spawn(1)[0])
                centres = np.concatenate([centres, added[:, None]], axis=1)
            crowded.append(centres[0])
            phases.append(rng.uniform(-1, 1, 1 + len(self.layout.tunable)))
        turns = 1j * self.tensor(np.radians(phases))
        return SkewedLinks(
            self.layout,
            super().links(pose, np.array(crowded)).scattering,
            tolerance,
            ris_error=torch.exp(mismatch.ris_phase_deg * turns[:, 1:]),
            common=torch.exp(mismatch.common_phase_deg * turns[:, 0]),
        )


def true_channel(briefing: Briefing, mismatch: Mismatch) -> Channel:
    return briefing.channel if mismatch == Mismatch() else WrongChannel(briefing, mismatch)
