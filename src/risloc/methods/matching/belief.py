"""What `matched_field` holds to be so, between frames."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from risloc.methods.matching.poses import Rivals
from risloc.methods.matching.scatterers import Found

SURE = 16.0  # [nat]; the gain from which an SO counts as found
EXPLAINED = 3.5  # standard deviations by which a residual's power may pass the noise's


@dataclass(frozen=True)
class Belief:
    """What the frames so far have shown.

    Attributes:
        alive: the grid's blocks that are still worth a look.
        settled: the best pose has no rival left.
        excess: what the fitted scene leaves of y and of y_s, over the noise, in standard deviations.
    """

    alive: Tensor
    rivals: Rivals | None = None
    found: Found | None = None
    settled: bool = False
    excess: tuple[float, float] = (np.inf, np.inf)

    @property
    def scatterers(self) -> Tensor:
        """The centres [SO, 2] of those that are sure."""
        if self.found is None:
            return self.alive.new_empty(0, 2, dtype=torch.float64)
        return self.found.centres[self.found.gain > SURE]

    @property
    def complete(self) -> bool:
        """Every object is found, and only noise is left."""
        sure = self.found is not None and bool((self.found.gain > SURE).all())
        return self.settled and sure and max(self.excess) < EXPLAINED
