"""The Bayesian Fisher information (Eqs. 24–30), and the design that lowers its bound (Eq. 31)."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from risloc.episode.method import Briefing
from risloc.methods.grid.hypotheses import POSE

FIRST_STEP = 1.5  # RMS move of an element, before it is projected back onto the unit circle


def prior_information(briefing: Briefing) -> Tensor:
    """Of a Gaussian with the uniform prior's variances, [parameter, parameter]."""
    scenes = briefing.validation
    of_scatterers = np.tile(scenes.scatterers.var(axis=(0, 1)), scenes.scatterers.shape[1])
    variance = np.concatenate([scenes.pose[:, :2].var(axis=0), [np.pi**2 / 3], of_scatterers])
    return torch.tensor(np.diag(1 / variance), device=briefing.channel.device)


def fisher_information(jacobian: Tensor, noise_variance: float) -> Tensor:
    """(2/σ²)·Re(∂μᴴ∂μ) of each hypothesis, from ∂μ/∂θ [hypothesis, frame, signal, parameter]."""
    flat = jacobian.flatten(1, 2).to(torch.complex128)
    return 2 / noise_variance * (flat.mH @ flat).real


def pose_bound(information: Tensor) -> Tensor:
    """The inverse [..., 3, 3] of the Schur complement of Eq. 26."""
    cross = information[..., :POSE, POSE:]
    through_scatterers = cross @ torch.linalg.solve(information[..., POSE:, POSE:], cross.mT)
    return torch.linalg.inv(information[..., :POSE, :POSE] - through_scatterers)


def descend(objective: Callable[[Tensor], Tensor], start: Tensor, steps: int) -> Tensor:
    """Projected gradient descent over unit-modulus values. A step that fails is halved and retried."""
    best, trial, size = start, start, FIRST_STEP
    lowest, direction = torch.inf, torch.zeros_like(start)
    for step in range(steps + 1):
        with torch.set_grad_enabled(step < steps):
            value = objective(trial.requires_grad_())
        if value < lowest:
            best, lowest = trial.detach(), value.item()
            if step < steps:
                (gradient,) = torch.autograd.grad(value, trial)
                direction = gradient / gradient.abs().square().mean().sqrt().clamp_min(1e-30)
        else:
            size /= 2
        trial = (best.detach() - size * direction).sgn()
    return best.detach()
