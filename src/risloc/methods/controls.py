"""`proposed` with one thing changed, to show where its gain comes from."""

from typing import Any

import torch
from torch import Tensor, nn

from risloc.episode.method import Action, Briefing
from risloc.methods.bilstm import Controller
from risloc.methods.layers import BiLstm

LEARNED_FRAMES = 128  # then it repeats; the same for every T, so a model can be tuned for another
FIRST_SIZE = 0.1  # of a learned design's parts; short ones turn fast under Adam's small steps


class RandomDesign(Controller):
    """The RIS state and both beams follow the fixed pseudo-random sequence."""

    def __init__(self, briefing: Briefing, **sizes: Any) -> None:
        super().__init__(briefing, **sizes)
        del self.designer, self.first_design

    def act(self, frame: int) -> Action:
        return Action(*(part[frame].expand(self.episodes, -1) for part in self.fixed))


class LearnedDesign(Controller):
    """Each frame's design is learned, and the same for every episode."""

    def __init__(self, briefing: Briefing, **sizes: Any) -> None:
        super().__init__(briefing, **sizes)
        self.designs = nn.Parameter(
            FIRST_SIZE * torch.randn(LEARNED_FRAMES, *self.first_design.shape)
        )
        del self.designer, self.first_design

    def design(self, frame: int) -> Tensor:
        return self.designs[frame % LEARNED_FRAMES].repeat(1, self.episodes)


class OracleScatterers(Controller):
    """The true SO centres, from left to right, stand in for the SO network's estimate."""

    oracle = True

    def __init__(self, briefing: Briefing, layers: int, units: int, dense_units: int) -> None:
        super().__init__(briefing, layers, units, dense_units, senses_scatterers=False)
        self.ue_lstm = BiLstm(2 + briefing.blind.scatterers.size, units, layers)

    def reveal(self, scatterers: Tensor) -> None:
        blind = self.briefing.blind
        ordered = scatterers.take_along_dim(scatterers[..., :1].argsort(dim=1), dim=1)
        offsets = (ordered - ordered.new_tensor(blind.position)) / blind.position_rmse
        self.scatterer_offsets = offsets.flatten(1).T.float()
