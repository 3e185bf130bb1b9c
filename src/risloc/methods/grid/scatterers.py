"""The SOs' posterior, from y_s.

To first order an SO adds its own *signature* to y_s: the sensing beam's field at its dipoles, times
each sensor's. Each SO's posterior is taken given the others. Their signatures, and the UE's, are
projected out, since a cell is too coarse to fix their phases.
"""

from dataclasses import dataclass

import shapely
import torch
from torch import Tensor

from risloc.methods.grid.clutter import log_likelihood, power, squares
from risloc.methods.grid.poses import Cells, neighbourhood
from risloc.physics.channel import Channel
from risloc.physics.lattice import SPACING, Stencil, take_rows
from risloc.scenario.floor import Floor

PEAKS = 8  # nodes whose cells are scored
PEAK_RADIUS = 0.6  # [λ]
SURE = 0.5  # the posterior mass of a peak, from which its SO counts as found


@dataclass(frozen=True)
class ScattererPosterior:
    """Each SO's posterior, given the others.

    Attributes:
        centres: the MAP cells, [SO, 2].
        log_weight: over the grid's `sites`, [SO, site].
        found: whether most of the posterior lies in one peak, [SO].
    """

    centres: Tensor
    log_weight: Tensor
    found: Tensor


class ScattererGrid:
    """Scores the lattice's nodes first (the *sites*), then the cells around the best of them."""

    def __init__(self, channel: Channel, floor: Floor, cell: float) -> None:
        self.channel, self.clearance = channel, floor.settings.clearance
        lattice, device = channel.rows.lattice, channel.device
        self.cells = Cells(floor.interior, floor.scatterer_region, cell, device)
        allowed = torch.tensor(shapely.contains_xy(floor.scatterer_region, lattice.nodes()))
        nodes = allowed.nonzero()[:, 0].to(device)
        self.sites = channel.rows.nodes[nodes]
        arms = (channel.scatterer_shape / SPACING).round().long()
        self.site_dipoles = nodes + (arms[:, 0] * lattice.shape[1] + arms[:, 1])[:, None]
        self.stencil = Stencil(lattice, 3, device)
        reach = round(0.75 * SPACING / cell)
        self.nearby = neighbourhood(reach, reach, device=device)
        shape = channel.scatterer_shape
        own = channel.free_space(torch.cat([channel.ue_shape + 1, shape])[None])[0]
        self.scattering = channel.layout.sensor_load * torch.linalg.inv(
            own[-len(shape) :, -len(shape) :]
        )

    def _signatures(self, fields: Tensor) -> Tensor:
        """[..., sensor] from fields [dipole, ..., the sensing beam's and then each sensor's]."""
        moments = torch.tensordot(self.scattering, fields[..., 0], dims=1)
        total = fields[0, ..., 1:] * moments[0, ..., None]
        for field, moment in zip(fields[1:], moments[1:], strict=True):
            total.addcmul_(field[..., 1:], moment[..., None])
        return total

    def site_signatures(self, fields: Tensor) -> Tensor:
        """[site, sensor] in one frame, from its fields [node, source]."""
        gathered = take_rows(fields, self.site_dipoles.flatten())
        return self._signatures(gathered.unflatten(0, self.site_dipoles.shape))

    def signatures(self, fields: Tensor, centres: Tensor) -> Tensor:
        """[SO, frame, sensor] for any centres [SO, 2], from the fields [frame, node, source]."""
        dipoles = (self.channel.scatterer_shape[:, None] + centres).flatten(0, 1)
        return self._signatures(
            self.stencil.sample(fields, dipoles).unflatten(0, (-1, len(centres)))
        )

    def clear(self, points: Tensor, ue: Tensor, others: Tensor) -> Tensor:
        """Whether an SO may stand at each of `points`, given the UE [2] and the other SOs [SO, 2]."""
        gaps = [self.clearance.scatterer_antennas] + [self.clearance.scatterer_scatterer] * len(
            others
        )
        distance = torch.cdist(torch.cat([ue[None], others]).float(), points.float())
        return (distance >= distance.new_tensor(gaps)[:, None] - self.cells.size).all(dim=0)

    def fit(
        self,
        fields: Tensor,
        white_bank: Tensor,
        whitener: Tensor,
        residual: Tensor,
        ue: tuple[Tensor, Tensor],
        count: int,
        earlier: ScattererPosterior | None,
    ) -> ScattererPosterior:
        """Places `count` SOs one by one, each given the others, from those that were found `earlier`.

        Args:
            fields: [frame, node, source].
            white_bank: the sites' signatures, whitened, [sensor·frame, site].
            whitener: [sensor, frame, frame].
            residual: y_s less the empty room's, [frame, sensor].
            ue: its centre [2], and signals [signal, frame, sensor] that span its part in y_s.
        """

        def whiten(signals: Tensor) -> Tensor:
            return torch.einsum("sut,nts->nsu", whitener, signals).flatten(1)

        bank_power = white_bank.real.new_zeros(2 * len(self.sites))
        for row in white_bank.view(torch.float32):
            bank_power.addcmul_(row, row)
        bank_power = bank_power[::2] + bank_power[1::2]
        data, of_ue = whiten(residual[None])[0], whiten(ue[1])
        placed: dict[int, tuple[Tensor, Tensor]] = {}
        if earlier is not None:
            for i, centre in enumerate(earlier.centres.split(1)):
                if earlier.found[i] and self.clear(centre, ue[0], centre[:0]):
                    placed[i] = centre, whiten(self.signatures(fields, centre))
        log_weight = bank_power.new_empty(count, len(self.sites))
        for turn in sorted(range(count), key=lambda i: i in placed):
            placed.pop(turn, None)
            others = torch.cat([self.sites[:0], *(centre for centre, _ in placed.values())])
            basis = torch.linalg.qr(torch.cat([of_ue, *(s for _, s in placed.values())]).T).Q
            rest = data - basis @ (basis.mH @ data)
            probes = torch.cat([rest[None], basis.T]).conj().resolve_conj()

            def score(products: Tensor, energy: Tensor, points: Tensor) -> Tensor:
                match = squares(products)
                misfit = power(rest) + energy - match[1:].sum(dim=0) - 2 * match[0].sqrt()  # noqa: B023
                allowed = self.clear(points, ue[0], others)  # noqa: B023
                return log_likelihood(misfit, len(data)).masked_fill_(~allowed, -torch.inf)

            log_weight[turn] = coarse = score(probes @ white_bank, bank_power, self.sites)
            peaks = self.cells.nearest(self.sites[coarse.topk(min(PEAKS, len(coarse))).indices])
            index, allowed = self.cells.clamp((peaks[:, None] + self.nearby).flatten(0, 1))
            centres = self.cells.centres(index[allowed])
            signatures = whiten(self.signatures(fields, centres))
            best = score(probes @ signatures.T, power(signatures), centres).argmax()[None]
            placed[turn] = centres[best], signatures[best]

        centres = torch.cat([placed[i][0] for i in range(count)])
        near = torch.cdist(centres, self.sites) < PEAK_RADIUS
        return ScattererPosterior(
            centres, log_weight, (log_weight.softmax(dim=1) * near).sum(dim=1) > SURE
        )
