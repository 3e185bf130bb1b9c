"""The likelihood of what a hypothesis leaves unexplained: noise, and clutter that spans frames.

An unexplained SO, or half a cell of offset, changes the channel matrix and then stays as it is. Two
frames therefore share it as far as their beams overlap. Its strength varies much from scene to
scene, so the residual is taken as Student's t.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from risloc.physics.frames import Frames

FREEDOM = 4.0  # complex degrees of freedom of the t distribution
FIT_STEPS = 40


def log_likelihood(misfit: Tensor, count: int) -> Tensor:
    """Of `count` whitened residuals whose squares sum to `misfit`, up to a constant."""
    return -(FREEDOM + count) * torch.log1p(misfit.clamp_min(0) / FREEDOM)


def squares(values: Tensor) -> Tensor:
    return torch.addcmul(values.real * values.real, values.imag, values.imag)


def power(values: Tensor) -> Tensor:
    """Σ|values|² over the last axis."""
    return torch.linalg.vector_norm(torch.view_as_real(values), dim=(-2, -1)).square()


def phase_free_misfit(data: Tensor, model: Tensor) -> Tensor:
    """The least ‖data − e^{jφ}·model‖² over φ, along the last axis."""
    match = model @ data.conj() if data.ndim == 1 else (model * data.conj()).sum(dim=-1)
    return (
        power(data)
        + power(model)
        - 2 * torch.hypot(match.real.contiguous(), match.imag.contiguous())
    )


def _overlap(beam: Tensor) -> Tensor:
    return beam @ beam.mH / beam.shape[1]


def pilot_shapes(frames: Frames, y: Tensor) -> Tensor:
    """The parts [..., part, frame, frame] of the covariance of y [..., frame].

    They are clutter of a fixed strength, clutter that follows the received power, and a part that
    follows the power but is new in each frame, as it comes by way of the RIS.
    """
    shared = _overlap(frames.bs_beam) * _overlap(frames.ue_beam)
    level = (power(y) / y.shape[-1])[..., None, None]
    white = torch.eye(len(frames), device=y.device)
    return torch.stack(torch.broadcast_tensors(shared, level * shared, level * white), dim=-3)


def sensing_shapes(frames: Frames) -> Tensor:
    """The parts [part, frame, frame] of the covariance of one sensor's y_s."""
    shared = _overlap(frames.sensing_beam)
    return torch.stack([shared, torch.eye(len(frames), device=shared.device).to(shared)])


@dataclass(frozen=True)
class Clutter:
    """A covariance σ²·I + Σ strength[..., part]·shape[part]."""

    noise_variance: float
    strength: Tensor

    def factor(self, shapes: Tensor) -> Tensor:
        covariance = (self.strength[..., None, None] * shapes.to(torch.complex128)).sum(dim=-3)
        # The shapes are single precision, and so may fall short of positive by its rounding.
        floor = self.noise_variance + 1e-5 * covariance[..., :1, :1].real
        white = torch.eye(shapes.shape[-1], device=shapes.device)
        return torch.linalg.cholesky(covariance + floor * white)

    def whitener(self, shapes: Tensor) -> Tensor:
        """The matrix [..., frame, frame] that makes the residual white, from the left."""
        return torch.linalg.inv(self.factor(shapes)).to(torch.complex64)


def fit_clutter(residual: Tensor, shapes: Tensor, noise_variance: float) -> Clutter:
    """The most likely strengths, for residuals [scene, frame] that include the noise."""
    typical = shapes.diagonal(dim1=-2, dim2=-1).real.movedim(-2, 0).flatten(1).mean(dim=1)
    start = power(residual).median() / residual.shape[1] / typical / len(typical)
    log_strength = start.double().log().requires_grad_()
    optimizer = torch.optim.LBFGS([log_strength], max_iter=FIT_STEPS, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        factor = Clutter(noise_variance, log_strength.clamp(-40, 10).exp()).factor(shapes)
        white = torch.linalg.solve_triangular(factor, residual[..., None].to(factor), upper=False)
        misfit = white.abs().square().sum(dim=(1, 2))
        log_determinant = 2 * factor.diagonal(dim1=-2, dim2=-1).real.log().sum(dim=-1)
        value = (log_determinant - log_likelihood(misfit, residual.shape[1])).mean()
        value.backward()
        return value

    with torch.enable_grad():
        optimizer.step(loss)
    return Clutter(noise_variance, log_strength.detach().clamp(-40, 10).exp())
