"""The coupling between dipoles in complex64, from a table."""

import numpy as np
import torch
from torch import Tensor

from risloc.physics.dense import coupling

STEPS = 1024  # a wavelength; linear interpolation is then good to (k/STEPS)²/8 = 5e-6
NEAREST = 0.02  # [λ]; closer points get this distance's value, so nothing is infinite


class GreenTable:
    """Tabulates `dense.coupling` up to the distance `reach` [λ]."""

    def __init__(self, reach: float, device: torch.device) -> None:
        values = coupling(np.maximum(np.arange(int(reach * STEPS) + 2) / STEPS, NEAREST))
        self.value = torch.tensor(values[:-1], dtype=torch.complex64, device=device)
        self.slope = torch.tensor(np.diff(values), dtype=torch.complex64, device=device)

    def __call__(self, first: Tensor, second: Tensor) -> Tensor:
        """The coupling [..., n, m] between float64 points [..., n, 2] and [..., m, 2]."""
        first, second = first * STEPS, second * STEPS
        dx = first[..., :, None, 0] - second[..., None, :, 0]
        dy = first[..., :, None, 1] - second[..., None, :, 1]
        square = dx.mul_(dx).addcmul_(dy, dy).add_(1e-12)
        steps = square.mul_(square.rsqrt())
        index = steps.to(torch.int32)
        fraction = steps.frac_().float().flatten()
        value = self.value.index_select(0, index.flatten())
        slope = self.slope.index_select(0, index.flatten())
        return value.addcmul_(slope, fraction).view(index.shape)
