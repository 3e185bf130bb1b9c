"""The published techniques: batched, in complex64, with all that is static cached.

They share our tabulated Green's function, which is several times faster than a Bessel call.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from risloc.physics.channel import TOLERANCE, Channel, Links, Points
from risloc.physics.dense import coupling_matrix
from risloc.physics.reduction import Reduction, static_inverse
from risloc.physics.termination import solve_by_lu

SCENES_AT_ONCE = 32


@dataclass(frozen=True)
class LuLinks(Links):
    """An LU of the RIS block each frame; autograd differentiates it, and reuses its factors."""

    def solve(self, ris_state: Tensor, drive: Tensor) -> Tensor:
        return solve_by_lu(self.scattering, ris_state, drive)[..., ris_state.shape[-1] :]


class LuChannel(Channel):
    """Our scene set-up, then an LU each frame."""

    def links(self, pose: Points, scatterers: Points, tolerance: float = TOLERANCE) -> Links:
        return LuLinks(self.layout, super().links(pose, scatterers).scattering)


class ReducedLuChannel(LuChannel):
    """A reduced basis with a Woodbury update a scene, after Prod'homme and del Hougne (2023)."""

    def __init__(self, like: Channel, reduction: Reduction) -> None:
        super().__init__(like.layout, reduction, like.device, tabulate=False)
        self.static_inverse = self.tensor(static_inverse(self.layout)).contiguous()

    def couple(self, mobile: Tensor) -> tuple[Tensor, Tensor]:
        ports, echoes = [], []
        for some in mobile.split(SCENES_AT_ONCE):
            coupling = self.rows.green(some, self.rows.sources)
            through_room = coupling @ self.static_inverse
            ports.append(through_room[..., : self.layout.n_ports])
            echoes.append(through_room @ coupling.mT)
        return torch.cat(ports), torch.cat(echoes)


@dataclass(frozen=True)
class DenseLinks(Links):
    """`scattering` is W itself here; each frame sets the RIS's loads, and solves it whole."""

    def solve(self, ris_state: Tensor, drive: Tensor) -> Tensor:
        layout, system = self.layout, self.scattering
        n, n_static, reference = len(layout.tunable), len(layout.static), 2j * layout.ris_damping
        system.diagonal(dim1=1, dim2=2)[:, :n] = reference / (1 + ris_state)
        sources = torch.nn.functional.pad(
            drive[..., : layout.n_ports - n], (n, system.shape[1] - layout.n_ports)
        )
        moments = torch.linalg.solve(system.mT, sources.mT).mT
        return reference * torch.cat(
            [moments[..., n : layout.n_ports], moments[..., n_static:]], dim=2
        )


class DenseChannel(Channel):
    """A dense solve each frame, with the Green's matrix cached."""

    def __init__(self, like: Channel, reduction: Reduction) -> None:
        super().__init__(like.layout, reduction, like.device, tabulate=False)
        self.static = self.tensor(coupling_matrix(self.layout.static))
        self.static.diagonal()[:] = self.tensor(1 / self.layout.static_polarizability(0.0))

    def links(self, pose: Points, scatterers: Points, tolerance: float = TOLERANCE) -> Links:
        mobile = self.mobile(pose, scatterers)
        coupling = self.rows.green(mobile, self.rows.sources)
        top = torch.cat([self.static.expand(len(mobile), -1, -1), coupling.mT], dim=2)
        bottom = torch.cat([coupling, self.free_space(mobile)], dim=2)
        return DenseLinks(self.layout, torch.cat([top, bottom], dim=1))
