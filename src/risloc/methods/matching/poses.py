"""The search for the UE: the grid's leading poses, refined and ranked on y and y_s."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from risloc.methods.matching.backdrop import Backdrop, place
from risloc.methods.matching.evidence import Evidence
from risloc.methods.matching.refinement import Fit, Phases, differences, refine
from risloc.methods.matching.scene import SceneFitter

REFINED = 24
STEPS = 2
SAME = 0.2  # [λ] or [rad]; poses this close are one peak
PHASE_PRECISION = 10.0  # [rad⁻²], of the UE's part in y_s, at a refined pose
GRID_PRECISION = 1.0  # the same, at a cell's centre


@dataclass(frozen=True)
class Rivals:
    """Distinct peaks of the UE's posterior, the best first.

    Attributes:
        pose: [peak, 3].
        log_weight: 0 for the best, [peak].
        phase: by which each one's y must be turned, [peak].
        precision: of the best one's residual, [signal, mode].
    """

    pose: Tensor
    log_weight: Tensor
    phase: Tensor
    precision: Tensor

    def doubt(self, distance: float) -> float:
        """The log-odds that the UE is further than `distance` from the best peak."""
        far = (self.pose[:, :2] - self.pose[0, :2]).norm(dim=1) > distance
        return self.log_weight[far].logsumexp(dim=0).item()

    def led_by(self, peak: int) -> "Rivals":
        """With the poses of `peak` and the best exchanged."""
        order = list(range(len(self.pose)))
        order[0], order[peak] = peak, 0
        return replace(self, pose=self.pose[order], phase=self.phase[order])

    def spread(self, level: float) -> Tensor:
        """What an ellipse [2, 2] about the best peak must gain to hold those that make up `level`."""
        weight = self.log_weight.softmax(dim=0)
        offsets = (self.pose[:, :2] - self.pose[0, :2])[weight.cumsum(dim=0) - weight < level]
        return offsets.T @ offsets


def _distinct(pose: Tensor, score: Tensor) -> Tensor:
    """The indices of the poses that have no better one close by, the best first."""
    order = score.argsort(descending=True, stable=True)
    gap = pose[order, None] - pose[order]
    gap[..., 2] = torch.remainder(gap[..., 2] + np.pi, 2 * np.pi) - np.pi
    return order[~(gap.norm(dim=2) < SAME).tril(-1).any(dim=1)]


def rank(
    fitter: SceneFitter, evidence: Evidence, backdrop: Backdrop, shortlist: Tensor, earlier: Tensor
) -> Rivals:
    """Ranks the grid's `shortlist` [pose, 3] and `earlier` peaks in a `backdrop` that lacks the UE."""
    model = differences(lambda pose: backdrop.added(place(backdrop.known, pose)))
    target = evidence.data - evidence.rotate(backdrop.signals)
    groups = torch.stack([fitter.pilot, 1 - fitter.pilot])

    def fitted(start: Tensor, steps: int, precision: float) -> Fit:
        phases = Phases(groups, groups.new_tensor([0, precision]))
        allowed = lambda pose: fitter.ue_cells.hold(pose[:, :2])  # noqa: E731
        return refine(evidence, target, model, start, phases, steps, allowed, fitter.every_signal)

    leading = _distinct(shortlist, fitted(shortlist, 0, GRID_PRECISION).score)[:REFINED]
    fit = fitted(torch.cat([earlier, shortlist[leading]]), STEPS, PHASE_PRECISION)
    score = fit.score - fit.curvature.logdet().float() / 2  # Laplace: a wide peak holds more
    kept = _distinct(fit.parameters, score)
    return Rivals(
        fit.parameters[kept], score[kept] - score.max(), fit.phase[kept, 0], fit.precision[kept[0]]
    )
