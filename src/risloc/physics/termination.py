"""Once a frame: a scattering matrix whose first ports are closed by the RIS state.

With x = [v, drive], the waves that meet the ports are u = x·S, and the RIS sends back v = k ∘ u.
"""

from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

MAX_SWEEPS = 40
BLOCK = 4  # ports updated at once


def solve_by_lu(scattering: Tensor, ris_state: Tensor, drive: Tensor) -> Tensor:
    """The waves u [scene, signal, port], by LU. Arguments as for `terminate`."""
    n = ris_state.shape[-1]
    incident = drive @ scattering[:, n:]
    system = -scattering[:, :n, :n]
    system.diagonal(dim1=1, dim2=2).add_(1 / ris_state)
    reflected = torch.linalg.solve(system, incident[..., :n].mT).mT
    return incident + reflected @ scattering[:, :n]


@numba.njit(cache=True, fastmath={"contract", "reassoc", "nsz", "arcp"}, error_model="numpy")
def _gauss_seidel(
    scattering: NDArray[np.float32],
    ris_state: NDArray[np.complex64],
    drive: NDArray[np.complex64],
    tolerance: float,
    waves: NDArray[np.complex64],
    converged: NDArray[np.bool_],
) -> None:
    """Fills `waves` and `converged`. `scattering` holds real and imaginary parts, interleaved.

    A sweep sets each v_i so that its own equation holds, and adds the change times row i of S to u.
    One scene's matrix stays in cache for all its sweeps, and a block whose residual is within
    the tolerance is skipped. A scene is done when a sweep skips every block.
    """
    n_scenes, n_ports, width = scattering.shape
    n = ris_state.shape[1]
    # u of each signal is held as two real sums, Σ Re(x_i)·S_i and Σ Im(x_i)·S_i.
    re0, im0 = np.empty(width, np.float32), np.empty(width, np.float32)
    re1, im1 = np.empty(width, np.float32), np.empty(width, np.float32)
    reflected = np.empty((2, n_ports), np.complex64)
    gain = np.empty(n, np.complex64)
    inverse_state = np.empty(n, np.complex64)
    change = np.empty((BLOCK, 2), np.complex64)
    port = np.empty(BLOCK, np.uint64)
    for scene in range(n_scenes):
        matrix = scattering[scene]
        re0[:], im0[:], re1[:], im1[:] = 0, 0, 0, 0
        reflected[:] = 0
        for i in range(n):
            state = ris_state[scene, i]
            inverse_state[i] = state.conjugate() * (np.float32(1) / (state * state.conjugate()).real)
            pivot = inverse_state[i] - np.complex64(complex(matrix[i, 2 * i], matrix[i, 2 * i + 1]))
            gain[i] = pivot.conjugate() * (np.float32(1) / (pivot * pivot.conjugate()).real)
        converged[scene] = False
        floor0 = floor1 = np.float32(0)
        for sweep in range(MAX_SWEEPS + 1):  # sweep 0 applies the drive
            first, count = (n, n_ports - n) if sweep == 0 else (0, n)
            # A block's ports lie far apart and barely couple. Even blocks go before odd ones.
            stride = (count + BLOCK - 1) // BLOCK
            settled = sweep > 0
            for turn in range(stride):
                block = 2 * turn if 2 * turn < stride else 2 * turn - stride + 1 - stride % 2
                moved0 = moved1 = np.float32(0)
                for slot in range(BLOCK):
                    j = np.uint64(first + block + slot * stride)
                    d0 = d1 = np.complex64(0)
                    if j >= first + count:
                        j = np.uint64(n)
                    elif sweep == 0:
                        d0, d1 = drive[scene, 0, j - np.uint64(n)], drive[scene, 1, j - np.uint64(n)]
                    else:
                        r, q = j + j, j + j + np.uint64(1)
                        u0 = np.complex64(complex(re0[r] - im0[q], re0[q] + im0[r]))
                        u1 = np.complex64(complex(re1[r] - im1[q], re1[q] + im1[r]))
                        d0 = gain[j] * (u0 - inverse_state[j] * reflected[0, j])
                        d1 = gain[j] * (u1 - inverse_state[j] * reflected[1, j])
                    moved0 += d0.real * d0.real + d0.imag * d0.imag
                    moved1 += d1.real * d1.real + d1.imag * d1.imag
                    port[slot], change[slot, 0], change[slot, 1] = j, d0, d1
                if moved0 <= floor0 and moved1 <= floor1:
                    continue
                settled = False
                for slot in range(BLOCK):
                    reflected[0, port[slot]] += change[slot, 0]
                    reflected[1, port[slot]] += change[slot, 1]
                a0, b0, c0, e0 = change[0, 0], change[1, 0], change[2, 0], change[3, 0]
                a1, b1, c1, e1 = change[0, 1], change[1, 1], change[2, 1], change[3, 1]
                pa, pb, pc, pe = port[0], port[1], port[2], port[3]
                for x in range(width):
                    a, b, c, e = matrix[pa, x], matrix[pb, x], matrix[pc, x], matrix[pe, x]
                    re0[x] += a * a0.real + b * b0.real + c * c0.real + e * e0.real
                    im0[x] += a * a0.imag + b * b0.imag + c * c0.imag + e * e0.imag
                    re1[x] += a * a1.real + b * b1.real + c * c1.real + e * e1.real
                    im1[x] += a * a1.imag + b * b1.imag + c * c1.imag + e * e1.imag
            if sweep == 0:
                for x in range(2 * n):
                    floor0 += re0[x] * re0[x] + im0[x] * im0[x]
                    floor1 += re1[x] * re1[x] + im1[x] * im1[x]
                floor0 *= np.float32(tolerance**2 * BLOCK / n)
                floor1 *= np.float32(tolerance**2 * BLOCK / n)
            if settled:
                converged[scene] = True
                break
        for i in range(n_ports):
            waves[scene, 0, i] = complex(re0[2 * i] - im0[2 * i + 1], re0[2 * i + 1] + im0[2 * i])
            waves[scene, 1, i] = complex(re1[2 * i] - im1[2 * i + 1], re1[2 * i + 1] + im1[2 * i])


def _solve(scattering: Tensor, ris_state: Tensor, drive: Tensor, tolerance: float) -> Tensor:
    """By iteration on the CPU. By LU on a GPU, and for any scene where the iteration is slow."""
    if scattering.is_cuda:
        return solve_by_lu(scattering, ris_state, drive)
    waves = drive.new_empty(len(drive), 2, scattering.shape[1])
    converged = np.empty(len(drive), bool)
    _gauss_seidel(
        scattering.view(torch.float32).numpy(),
        ris_state.contiguous().numpy(force=True),
        drive.contiguous().numpy(force=True),
        tolerance,
        waves.numpy(),
        converged,
    )
    if not converged.all():
        slow = torch.from_numpy(~converged)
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
