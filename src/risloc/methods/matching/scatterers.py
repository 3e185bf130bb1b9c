"""The search for the SOs: each in turn, over the whole room, given the UE and the others."""

from dataclasses import dataclass

import torch
from torch import Tensor

from risloc.methods.grid.clutter import squares
from risloc.methods.grid.record import Record
from risloc.methods.matching.backdrop import Backdrop, place
from risloc.methods.matching.evidence import Evidence
from risloc.methods.matching.refinement import Fit, Phases, differences, refine
from risloc.methods.matching.scene import SceneFitter

PEAKS = 12  # sites that are refined
STEPS = 2
# The mean and the variance of an SO's amplitude on its nearest site's signature.
COHERENCE, SPREAD = 0.85, 0.15
PHASE_PRECISION = 10.0  # [rad⁻²]


@dataclass(frozen=True)
class Found:
    """The best place for each SO.

    Attributes:
        centres: [SO, 2].
        gain: the log-likelihood that each adds, [SO].
        log_weight: its posterior over the sites, given the others, [SO, site].
    """

    centres: Tensor
    gain: Tensor
    log_weight: Tensor


class ScattererSearch:
    """For one set of frames. The next search of the same record overwrites this one's bank."""

    def __init__(self, fitter: SceneFitter, record: Record, evidence: Evidence) -> None:
        self.fitter, self.record, self.evidence = fitter, record, evidence
        bank = record.bank(evidence.rotation[1:].mT)
        self.bank, self.bank_squares = bank, squares(bank)

    def _sites(self, residual: Tensor, precision: Tensor) -> Tensor:
        """The log-likelihood [site] of one more SO near each site, from y_s alone."""
        match = squares((precision * residual).flatten().conj() @ self.bank)
        energy = precision.flatten() @ self.bank_squares
        loose = 1 + SPREAD * energy
        return (
            2 * COHERENCE * match.sqrt() - COHERENCE**2 * energy + SPREAD * match
        ) / loose - loose.log()

    def _one_more(self, rest: Fit, earlier: Tensor, with_ue: bool) -> tuple[Tensor, Tensor, Tensor]:
        """The best centre [2] beside the scene `rest`, its gain, and the log-weights of the sites."""
        fitter, evidence, grid = self.fitter, self.evidence, self.record.grid
        known, heeded = fitter.hypotheses(rest.parameters, with_ue), fitter.heeded(with_ue)
        back = torch.exp(-1j * rest.phase[0] * fitter.pilot)[:, None]
        residual = rest.residual[0] * back
        ue = known.pose[0, :2] if with_ue else known.pose.new_full([2], -1e9)

        def clear(points: Tensor) -> Tensor:
            return grid.clear(points, ue, known.scatterers[0])

        log_weight = self._sites(residual[1:], rest.precision[0, 1:])
        log_weight.masked_fill_(~clear(grid.sites), -torch.inf)
        start = torch.cat(
            [grid.sites[log_weight.topk(min(PEAKS, len(log_weight))).indices], earlier]
        )
        backdrop = Backdrop(known, self.record.frames)
        fit = refine(
            evidence,
            residual,
            differences(lambda centres: backdrop.added(place(known, centres))),
            start,
            Phases(fitter.every_signal[None], heeded.new_tensor([PHASE_PRECISION])),
            STEPS,
            fitter.scatterer_cells.hold,
            heeded,
            rest.columns[0] * back,
        )
        gain = (fit.score - rest.score).masked_fill(~clear(fit.parameters), -torch.inf)
        best = gain.argmax()
        return fit.parameters[best], gain[best], log_weight

    def sweep(self, pose: Tensor, earlier: Tensor, count: int, with_ue: bool) -> Found:
        """Places `count` SOs: first those that are missing, then each of `earlier` [SO, 2] anew.

        Without `with_ue` the UE at `pose` counts as clutter, and y is left aside.
        """
        queue = [earlier[:0]] * (count - len(earlier)) + list(earlier[:, None])
        results = []
        for _ in range(count):
            own = queue.pop(0)
            start = torch.cat([pose, torch.cat([own[:0], *queue]).flatten()])[None]
            rest = self.fitter.fit(self.evidence, self.record.frames, start, 1, with_ue)
            results.append(self._one_more(rest, own, with_ue))
            queue.append(results[-1][0][None])
        return Found(*(torch.stack(parts) for parts in zip(*results, strict=True)))
