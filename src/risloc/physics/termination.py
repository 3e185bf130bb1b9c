"""Once a frame: a scattering matrix whose first ports are closed by the RIS state.

With x = [v, drive], the waves that meet the ports are u = x·S, and the RIS sends back v = k ∘ u.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from risloc.physics.relaxation import gauss_seidel


def solve_by_lu(scattering: Tensor, ris_state: Tensor, drive: Tensor) -> Tensor:
    """The waves u [scene, signal, port], by LU. Arguments as for `terminate`."""
    n = ris_state.shape[-1]
    incident = drive @ scattering[:, n:]
    system = -scattering[:, :n, :n]
    system.diagonal(dim1=1, dim2=2).add_(1 / ris_state)
    reflected = torch.linalg.solve(system, incident[..., :n].mT).mT
    return incident + reflected @ scattering[:, :n]


def iterate(
    scattering: Tensor, ris_state: Tensor, drive: Tensor, tolerance: float
) -> tuple[Tensor, NDArray[np.int64]]:
    """The waves u, and each scene's number of block updates; 0 where the iteration gave up."""
    waves = drive.new_empty(len(drive), 2, scattering.shape[1])
    updates = np.empty(len(drive), np.int64)
    state, signals = (values.contiguous().numpy(force=True) for values in (ris_state, drive))
    matrices = scattering.view(torch.float32).numpy()
    gauss_seidel(matrices, state, signals, tolerance, waves.numpy(), updates)
    return waves, updates


def _solve(scattering: Tensor, ris_state: Tensor, drive: Tensor, tolerance: float) -> Tensor:
    """By iteration on the CPU. By LU on a GPU, and for any scene where the iteration is slow."""
    if scattering.is_cuda:
        return solve_by_lu(scattering, ris_state, drive)
    waves, updates = iterate(scattering, ris_state, drive, tolerance)
    if not updates.all():
        slow = torch.from_numpy(updates == 0)
        waves[slow] = solve_by_lu(scattering[slow], ris_state[slow], drive[slow])
    return waves


class _Terminate(torch.autograd.Function):
    """S is symmetric, so the backward pass is one more solve, driven by the output's gradient."""

    @staticmethod
    def forward(
        ctx: Any, scattering: Tensor, ris_state: Tensor, drive: Tensor, tolerance: float
    ) -> Tensor:
        waves = _solve(scattering, ris_state, drive, tolerance)
        ctx.save_for_backward(scattering, ris_state, waves)
        ctx.tolerance = tolerance
        return waves[..., ris_state.shape[-1] :].clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor, None]:
        scattering, ris_state, waves = ctx.saved_tensors
        n = ris_state.shape[-1]
        adjoint = _solve(scattering, ris_state, gradient.conj(), ctx.tolerance)
        product = waves[..., :n] * adjoint[..., :n]
        by_state = (product[:, 0] + product[:, 1]).conj_physical()
        return None, by_state, adjoint[..., n:].conj_physical(), None


def terminate(scattering: Tensor, ris_state: Tensor, drive: Tensor, tolerance: float) -> Tensor:
    """The waves [scene, signal, open port] at the open ports; differentiable in state and drive.

    Args:
        scattering: symmetric, [scene, port, port]; the tunable ports come first.
        ris_state: [scene, tunable port].
        drive: two signals into the open ports, [scene, 2, open port].
        tolerance: the largest residual, relative to the wave that first meets the RIS.
    """
    return _Terminate.apply(scattering, ris_state, drive, tolerance)
