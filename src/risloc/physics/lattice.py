"""Fields between the nodes of a square lattice.

Away from its sources a field obeys the Helmholtz equation, so a few nearby samples fix it. The
weights here are fitted to sources on a ring, and serve for any source outside it.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor
from torch.nn.functional import embedding_bag

from risloc.physics.dense import coupling
from risloc.physics.dipoles import Real

SPACING = 0.25  # [λ]
RING = 1.0  # [λ]
DEGREE = 7  # of the polynomials that give the weights


@dataclass(frozen=True)
class Lattice:
    """Nodes at origin + SPACING·(i, j), numbered i·shape[1] + j."""

    origin: tuple[float, float]
    shape: tuple[int, int]

    @classmethod
    def around(cls, points: Real) -> "Lattice":
        """The lattice that covers `points` [point, 2], with a border for any stencil."""
        low = np.floor(points.min(axis=0) / SPACING) - 3
        nx, ny = np.ceil(points.max(axis=0) / SPACING) + 4 - low
        return cls((low[0] * SPACING, low[1] * SPACING), (int(nx), int(ny)))

    def nodes(self) -> Real:
        """Positions [node, 2]."""
        return self.origin + SPACING * np.indices(self.shape).reshape(2, -1).T


class Stencil:
    """Interpolation from the `width` × `width` nodes around a point, less the far corners.

    A width of 3 is good to 5e-3. A width of 6, with 24 taps, is good to 1e-5.
    """

    def __init__(self, lattice: Lattice, width: int, device: torch.device) -> None:
        taps = np.indices((width, width)).reshape(2, -1).T
        self.centre = (width - 1) / 2
        taps = taps[np.hypot(*(taps - self.centre).T) < 2.6]
        self.stride = lattice.shape[1]
        self.offsets = torch.tensor(taps @ (self.stride, 1), dtype=torch.int32, device=device)
        self.origin = torch.tensor(lattice.origin, dtype=torch.float64, device=device)

        knots = np.polynomial.chebyshev.chebpts1(DEGREE + 1) / 2
        samples = np.stack(np.meshgrid(knots, knots, indexing="ij"), axis=-1).reshape(-1, 2)
        ring = RING * np.exp(2j * np.pi * np.arange(96) / 96).view(float).reshape(-1, 2)
        at_taps = coupling(cdist(SPACING * (taps - self.centre), ring)).view(float)
        at_samples = coupling(cdist(SPACING * samples, ring)).view(float)
        weights = np.linalg.lstsq(at_taps.T, at_samples.T)[0]
        powers = np.polynomial.polynomial.polyvander2d(
            samples[:, 0], samples[:, 1], (DEGREE, DEGREE)
        )
        self.coefficients = torch.tensor(np.linalg.solve(powers, weights.T), device=device).float()

    def locate(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """For points [point, 2]: the stencil's first node, and the offset from its centre.

        Offsets [point, 2] are in lattice steps, within ±½.
        """
        steps = (points - self.origin.to(points.dtype)) / SPACING - self.centre
        first = steps.round()
        return (first[:, 0] * self.stride + first[:, 1]).int(), (steps - first).float()

    def weights(self, offset: Tensor) -> Tensor:
        """Real weights [point, tap] for offsets [point, 2]."""
        powers = torch.linalg.vander(offset.flatten(), N=DEGREE + 1).view(-1, 2, DEGREE + 1)
        return (powers[:, 0, :, None] * powers[:, 1, None, :]).flatten(1) @ self.coefficients

    def sample(self, values: Tensor, points: Tensor) -> Tensor:
        """Complex `values` [..., node, column] at points [point, 2], as [point, ..., column]."""
        first, offset = self.locate(points)
        *maps, nodes, columns = values.shape
        rows = values.flatten(0, -2)
        starts = torch.arange(0, len(rows), nodes, dtype=first.dtype, device=first.device)
        index = (first[:, None] + starts)[..., None] + self.offsets
        weights = self.weights(offset)[:, None].expand(index.shape)
        sampled = weighted_rows(rows, index.flatten(0, 1), weights.flatten(0, 1))
        return sampled.view(len(points), *maps, columns)


def weighted_rows(values: Tensor, index: Tensor, weights: Tensor) -> Tensor:
    """Σ_tap weights[point, tap] · values[index[point, tap]], for complex values [row, column]."""
    summed = embedding_bag(
        index, values.view(torch.float32), per_sample_weights=weights, mode="sum"
    )
    return summed.view(torch.complex64)


def take_rows(values: Tensor, index: Tensor) -> Tensor:
    """values[index]. On the CPU, NumPy copies short rows several times faster than torch."""
    if values.is_cuda:
        return values.index_select(0, index)
    return torch.from_numpy(values.numpy().take(index.numpy(), axis=0))
