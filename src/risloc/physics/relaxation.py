"""The CPU kernel that solves v = k ∘ u with u = [v, drive]·S, for two signals at once."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

MAX_SWEEPS = 40
LINE = 16  # float32 values in a cache line
BLOCK = 4  # ports updated at once


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    """Asks the CPU to bring the memory at an address into its L2 cache. Any address is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        flags = [ir.Constant(ir.IntType(32), flag) for flag in (0, 2, 1)]  # read, L2, data
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (pointer, *flags)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, *flags])

    return numba.void(address), emit


@numba.njit(inline="always")
def _aligned(size: int) -> NDArray[np.float32]:
    """An array that starts on a cache line."""
    spare = np.empty(size + LINE, np.float32)
    first = -(np.int64(spare.ctypes.data) // 4) % LINE
    return spare[first : first + size]


@numba.njit(cache=True, fastmath={"contract", "reassoc", "nsz", "arcp"}, error_model="numpy")
def gauss_seidel(
    scattering: NDArray[np.float32],
    ris_state: NDArray[np.complex64],
    drive: NDArray[np.complex64],
    tolerance: float,
    waves: NDArray[np.complex64],
    updates: NDArray[np.int64],
) -> None:
    """Fills `waves`, and `updates` with each scene's count of them, or 0 if it didn't converge.

    `scattering` holds real and imaginary parts, interleaved.

    A sweep sets each v_i so that its own equation holds, and adds the change times row i of S to u.
    One scene's matrix stays in cache for all its sweeps, and a block whose residual is within
    the tolerance is skipped. A scene is done when a sweep skips every block.
    """
    n_scenes, n_ports, width = scattering.shape
    n = ris_state.shape[1]
    # u of each signal is held as two real sums, Σ Re(x_i)·S_i and Σ Im(x_i)·S_i.
    re0, im0, re1, im1 = _aligned(width), _aligned(width), _aligned(width), _aligned(width)
    reflected = np.empty((2, n_ports), np.complex64)
    gain = np.empty(n, np.complex64)
    inverse_state = np.empty(n, np.complex64)
    change = np.empty((BLOCK, 2), np.complex64)
    port = np.empty(BLOCK, np.uint64)
    for scene in range(n_scenes):
        matrix = scattering[scene]
        following = np.int64(matrix.ctypes.data) + 4 * matrix.size
        re0[:], im0[:], re1[:], im1[:] = 0, 0, 0, 0
        reflected[:] = 0
        for i in range(n):
            state = ris_state[scene, i]
            inverse_state[i] = state.conjugate() * (
                np.float32(1) / (state * state.conjugate()).real
            )
            pivot = inverse_state[i] - np.complex64(complex(matrix[i, 2 * i], matrix[i, 2 * i + 1]))
            gain[i] = pivot.conjugate() * (np.float32(1) / (pivot * pivot.conjugate()).real)
        updates[scene] = done = 0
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
                        d0, d1 = (
                            drive[scene, 0, j - np.uint64(n)],
                            drive[scene, 1, j - np.uint64(n)],
                        )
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
                done += 1
                if done <= n_ports:  # meanwhile, fetch a row of the next scene
                    for line in range(0, width, LINE):
                        _prefetch(following + 4 * ((done - 1) * width + line))  # type: ignore[call-arg]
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
                updates[scene] = done
                break
        for i in range(n_ports):
            waves[scene, 0, i] = complex(re0[2 * i] - im0[2 * i + 1], re0[2 * i + 1] + im0[2 * i])
            waves[scene, 1, i] = complex(re1[2 * i] - im1[2 * i + 1], re1[2 * i + 1] + im1[2 * i])
