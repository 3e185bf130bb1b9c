"""Projected gradient descent over designs of unit modulus."""

from collections.abc import Callable

import torch
from torch import Tensor

FIRST_STEP = 1.5  # RMS move of an element, before it is projected back onto the unit circle


def descend(objective: Callable[..., Tensor], start: list[Tensor], steps: int) -> list[Tensor]:
    """The best design found. Each part moves equally far; a step that fails is halved and retried."""
    best, trial, size = start, start, FIRST_STEP
    lowest, directions = torch.inf, [torch.zeros_like(part) for part in start]
    for step in range(steps + 1):
        with torch.set_grad_enabled(step < steps):
            value = objective(*(part.requires_grad_() for part in trial))
        if value < lowest:
            best, lowest = trial, value.item()
            if step < steps:
                directions = [
                    gradient / gradient.abs().square().mean().sqrt().clamp_min(1e-30)
                    for gradient in torch.autograd.grad(value, trial)
                ]
        else:
            size /= 2
        trial = [
            (part.detach() - size * way).sgn() for part, way in zip(best, directions, strict=True)
        ]
    return [part.detach() for part in best]
