"""The UE and the SOs, fitted together with the exact channel."""

import torch
from torch import Tensor

from risloc.methods.grid.poses import Cells
from risloc.methods.matching.evidence import Evidence
from risloc.methods.matching.refinement import Fit, Phases, refine
from risloc.physics.channel import Channel
from risloc.physics.frames import Frames
from risloc.physics.hypotheses import POSE, Hypotheses
from risloc.scenario.floor import Floor

MARGIN = 0.1  # [λ] by which a fit may overstep a clearance


class SceneFitter:
    """The phase of y is free, so the UE need not be in step with the BS."""

    def __init__(self, channel: Channel, floor: Floor) -> None:
        self.channel = channel
        self.ue_cells, self.scatterer_cells = (
            Cells(floor.interior, region.buffer(MARGIN), MARGIN, channel.device)
            for region in (floor.ue_region, floor.scatterer_region)
        )
        self.every_signal = torch.ones(1 + len(channel.layout.sensors), device=channel.device)
        self.pilot = torch.zeros_like(self.every_signal)
        self.pilot[0] = 1

    def heeded(self, with_ue: bool) -> Tensor:
        return self.every_signal if with_ue else 1 - self.pilot

    def allows(self, parameters: Tensor) -> Tensor:
        centres = parameters[:, POSE:].unflatten(1, (-1, 2))
        return self.ue_cells.hold(parameters[:, :2]) & self.scatterer_cells.hold(centres).all(dim=1)

    def hypotheses(self, parameters: Tensor, with_ue: bool) -> Hypotheses:
        """Of parameters [scene, the pose and then each SO's centre]."""
        centres = parameters[:, POSE:].unflatten(1, (-1, 2))
        return Hypotheses(self.channel, parameters[:, :POSE], centres, with_ue=with_ue)

    def fit(
        self, evidence: Evidence, frames: Frames, start: Tensor, steps: int, with_ue: bool = True
    ) -> Fit:
        def model(parameters: Tensor, sloped: bool) -> tuple[Tensor, Tensor | None]:
            scenes = self.hypotheses(parameters, with_ue)
            if not sloped:
                return scenes.signals(frames), None
            signals, jacobian = scenes.linearise(frames)
            return signals, jacobian.permute(0, 3, 1, 2)

        phases = Phases(self.pilot[None], self.pilot.new_zeros(1))
        return refine(
            evidence, evidence.data, model, start, phases, steps, self.allows, self.heeded(with_ue)
        )
