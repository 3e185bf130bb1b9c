"""The likelihood of a scene that is only partly known.

What it leaves out is Gaussian clutter of a known shape over the frames. Each signal's clutter has an
unknown strength, which is summed out, so the likelihood sharpens as the SOs are explained.
"""

import torch
from torch import Tensor

from risloc.methods.grid.clutter import squares

FAINTEST, STRONGEST = -3.0, 2.0  # log10 of the clutter's strength over its typical one
SCALES = 11


class Evidence:
    """Works on signals [..., signal, mode], in the modes in which the clutter is independent.

    Args:
        signals: as measured, [frame, signal].
        shapes: the clutter's typical covariance, [signal, frame, frame].
        faintest: log10 of the least strength that is allowed for.
    """

    def __init__(
        self, signals: Tensor, shapes: Tensor, noise_variance: float, faintest: float = FAINTEST
    ) -> None:
        strength, modes = torch.linalg.eigh(shapes.to(torch.complex128))
        self.rotation = modes.conj().resolve_conj().to(torch.complex64)
        scales = torch.logspace(faintest, STRONGEST, SCALES, device=signals.device)
        self.strength = strength.float().clamp_min(0)
        variance = noise_variance + self.strength[..., None] * scales
        self.precision, self.log_determinant = 1 / variance, variance.log().sum(dim=1)
        self.data = self.rotate(signals)

    def rotate(self, signals: Tensor) -> Tensor:
        """[..., frame, signal] to [..., signal, mode]."""
        return torch.einsum("...ts,stm->...sm", signals, self.rotation)

    def judge(self, residual: Tensor) -> tuple[Tensor, Tensor]:
        """The log-likelihood [..., signal], and each mode's expected precision [..., signal, mode]."""
        misfit = torch.einsum("...sm,smk->...sk", squares(residual), self.precision)
        by_scale = -misfit - self.log_determinant
        precision = torch.einsum("...sk,smk->...sm", by_scale.softmax(dim=-1), self.precision)
        return by_scale.logsumexp(dim=-1), precision
