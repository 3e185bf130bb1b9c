"""How a dipole at any point of the room couples to the static dipoles: its row (see Reduction)."""

from functools import cached_property

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from risloc.physics.dipoles import Layout
from risloc.physics.green import GreenTable
from risloc.physics.lattice import SPACING, Lattice, Stencil
from risloc.physics.reduction import Reduction

TABLE_BYTES = 400e6  # larger rooms compute each row directly
CLEARANCE = 1.2  # [λ] from a stencil's centre to a static dipole, for an error of 1e-5
CHUNK = 256  # points at a time, to stay in cache


class Rows:
    """Rows by interpolation from a table, and by a direct product close to the static dipoles."""

    def __init__(
        self, layout: Layout, reduction: Reduction, device: torch.device, tabulate: bool
    ) -> None:
        self.device = device
        self.static = layout.static
        self.lattice = Lattice.around(self.static)
        self.green = GreenTable(SPACING * float(np.hypot(*self.lattice.shape)), device)
        self.sources = torch.tensor(self.static, device=device)
        self.basis = torch.tensor(reduction.basis, dtype=torch.complex64, device=device)
        self.stencil = Stencil(self.lattice, 6, device)
        table_bytes = np.prod(self.lattice.shape) * self.basis[0].nbytes
        self.tabulated = tabulate and table_bytes <= TABLE_BYTES

    def direct(self, points: Tensor, columns: slice = slice(None)) -> Tensor:
        """Rows [point, column] of float64 points [point, 2], with no interpolation."""
        basis = self.basis[:, columns]
        rows = basis.new_empty(len(points), basis.shape[1])
        for some, out in zip(points.split(CHUNK), rows.split(CHUNK), strict=True):
            torch.mm(self.green(some, self.sources), basis, out=out)
        return rows

    @cached_property
    def nodes(self) -> Tensor:
        return torch.tensor(self.lattice.nodes(), device=self.device)

    @cached_property
    def table(self) -> Tensor:
        """Rows at the lattice's nodes, [node, column]."""
        return self.direct(self.nodes)

    @cached_property
    def crowded(self) -> Tensor:
        """Whether the stencil that starts at each node is too close to a static dipole."""
        centres = self.lattice.nodes() + SPACING * self.stencil.centre
        distance, _ = KDTree(self.static).query(centres, distance_upper_bound=CLEARANCE)
        return torch.tensor(distance < CLEARANCE, device=self.device)

    def __call__(self, points: Tensor) -> Tensor:
        """Rows [..., column] of float64 points [..., 2]."""
        flat = points.reshape(-1, 2)
        if self.tabulated:
            rows = self.stencil.sample(self.table, flat)
            close = self.crowded[self.stencil.locate(flat)[0]].nonzero()[:, 0]
            rows[close] = self.direct(flat[close])
        else:
            rows = self.direct(flat)
        return rows.view(*points.shape[:-1], self.basis.shape[1])
