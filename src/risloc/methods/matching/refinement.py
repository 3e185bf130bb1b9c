"""Gauss–Newton on the likelihood, from a grid's peak to the continuous one."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from risloc.methods.matching.evidence import Evidence

STEP = 0.01  # [λ] or [rad], of the finite differences
LONGEST_STEP = 0.2  # [λ] or [rad]
DAMPING = 1 / 0.3**2  # the precision of a step that the data say nothing about

# Parameters [candidate, parameter] to signals [candidate, frame, signal] and, if asked for, their
# derivatives [candidate, parameter, frame, signal].
Model = Callable[[Tensor, bool], tuple[Tensor, Tensor | None]]


@dataclass(frozen=True)
class Phases:
    """Unknown phases on groups of the model's signals.

    A small move turns the carrier by more than a linear step can follow, so the phase is fitted
    exactly first, and its prior then pulls the move after it.

    Attributes:
        groups: 1 where a signal belongs to a group, [group, signal].
        precision: of each phase's prior [rad⁻²], [group]. 0 leaves it free.
    """

    groups: Tensor
    precision: Tensor


@dataclass(frozen=True)
class Fit:
    """Each tensor has the candidate first.

    Attributes:
        score: the log-likelihood with the phases' prior.
        residual, precision: [candidate, signal, mode].
        columns: the derivatives of the last step, [candidate, parameter and then phase, signal, mode].
        curvature: of −score over the parameters and phases.
    """

    parameters: Tensor
    score: Tensor
    phase: Tensor
    residual: Tensor
    precision: Tensor
    columns: Tensor
    curvature: Tensor


def differences(signals: Callable[[Tensor], Tensor]) -> Model:
    def model(parameters: Tensor, sloped: bool) -> tuple[Tensor, Tensor | None]:
        if not sloped:
            return signals(parameters), None
        count, size = parameters.shape
        moves = STEP * torch.eye(size + 1, device=parameters.device)[:, 1:]
        values = signals((parameters[:, None] + moves).flatten(0, 1)).unflatten(0, (count, -1))
        return values[:, 0], (values[:, 1:] - values[:, :1]) / STEP

    return model


def _flat(values: Tensor) -> Tensor:
    """Complex [..., signal, mode] as real [..., ·]."""
    return torch.view_as_real(values.contiguous()).flatten(-3)


def refine(
    evidence: Evidence,
    target: Tensor,
    model: Model,
    start: Tensor,
    phases: Phases,
    steps: int,
    allowed: Callable[[Tensor], Tensor],
    heeded: Tensor,
    nuisance: Tensor | None = None,
) -> Fit:
    """Fits the model's signals to `target` [signal, mode], from each of `start`.

    Args:
        allowed: whether parameters may be stepped to.
        heeded: 1 for each signal that counts, [signal].
        nuisance: directions [direction, signal, mode] in which other objects' fits can still move.
    """
    parameters, (count, size) = start, start.shape
    groups = phases.groups[..., None]
    others = target.new_zeros(0, *target.shape) if nuisance is None else nuisance
    prior = torch.cat(
        [
            groups.new_full([size], DAMPING),
            phases.precision + 1e-3,
            groups.new_full([len(others)], DAMPING),
        ]
    )
    moved = groups.new_zeros(count, len(others))
    precision = evidence.judge(target)[1]
    columns = curvature = target.new_empty(0)
    for step in range(steps + 1):
        signals, slopes = model(parameters, step < steps)
        signals = evidence.rotate(signals)
        aim = target - torch.tensordot(moved.to(target.dtype), others, dims=1)
        match = (precision * aim * signals.conj()).sum(dim=2) * heeded
        phase = (match @ phases.groups.T.to(match.dtype)).angle()
        turn = torch.exp(1j * (phase @ phases.groups))[..., None]
        signals = signals * turn
        residual = aim - signals
        by_signal, precision = evidence.judge(residual)
        if slopes is None:
            break
        columns = torch.cat(
            [
                evidence.rotate(slopes) * turn[:, None],
                1j * signals[:, None] * groups,
                others.expand(count, -1, -1, -1),
            ],
            dim=1,
        )
        root = (2 * precision * heeded[:, None]).sqrt()
        white = _flat(columns * root[:, None]).double()
        curvature = white @ white.mT + torch.diag(prior)
        pull = prior * torch.cat([phase.new_zeros(count, size), phase, moved], dim=1)
        change = torch.linalg.solve(
            curvature, (white @ _flat(residual * root).double()[..., None])[..., 0] - pull
        )
        change = change / (
            change[:, :size].abs().amax(dim=1, keepdim=True) / LONGEST_STEP
        ).clamp_min(1)
        stepped = parameters + change[:, :size]
        parameters = torch.where(allowed(stepped)[:, None], stepped, parameters)
        moved = moved + change[:, size + len(groups) :].float()
    penalty = phase.square() @ phases.precision + DAMPING * moved.square().sum(dim=1)
    return Fit(
        parameters, by_signal @ heeded - penalty / 2, phase, residual, precision, columns, curvature
    )
