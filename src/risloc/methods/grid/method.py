"""What a method that searches the grid starts from."""

from collections.abc import Sized

import numpy as np
import torch
from torch import Tensor

from risloc.episode.method import Briefing, Method
from risloc.methods.grid.calibration import calibrate
from risloc.methods.grid.poses import Cells, PoseGrid
from risloc.methods.grid.record import Record
from risloc.methods.grid.scatterers import ScattererGrid
from risloc.methods.grid.screening import Screen


class GridMethod(Method):
    """The grids of poses and SOs, the episode's record, and the calibrated screening."""

    episodes_at_once = 1

    def __init__(self, briefing: Briefing, cell: float, orientations: int) -> None:
        super().__init__(briefing)
        channel, floor = briefing.channel, briefing.room.floor
        cells = Cells(floor.interior, floor.ue_region, cell, channel.device)
        self.grid = PoseGrid(channel, cells, orientations)
        self.scatterer_grid = ScattererGrid(channel, floor, cell)
        self.record = Record(channel, self.scatterer_grid, briefing.pilots.frames)

    def calibrate(self) -> None:
        self.clutter = calibrate(self.briefing, self.grid, self.record.ports)
        self.screen = Screen(self.grid, self.clutter.coarse, self.clutter.fine)

    def start(self, episodes: int, rng: np.random.Generator) -> None:
        self.seed = int(rng.integers(2**48))
        self.record.clear()

    def random_design(self, generator: torch.Generator, *groups: Sized) -> list[Tensor]:
        """Uniform phases [1, element] for each group of dipoles."""
        turns = [torch.rand(1, len(group), generator=generator) for group in groups]
        return [self.briefing.channel.tensor(torch.exp(2j * np.pi * turn)) for turn in turns]
