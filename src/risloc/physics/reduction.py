"""Once a scenario: the static dipoles, reduced to what a mobile dipole can see of them."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import sqrtm
from scipy.spatial.distance import cdist

from risloc.physics.dense import coupling, inverse_columns
from risloc.physics.dipoles import Complex, Layout, Real

WEAKEST_ECHO = 5e-6  # modes of the room that return less than this are dropped; |W_ii| is about 10


@dataclass(frozen=True, eq=False)
class Reduction:
    """The static part of the channel, with every tunable element at the reference load 2jb.

    Let Y be the inverse of W over the static dipoles, and G(r) the coupling of a point to them.
    The *row* of a point is G(r)·basis = [P(r), Z(r)], where P(r) = G(r)·Y[:, ports], and
    Z(r)·Z(r′)ᵀ = G(r)·Y·G(r′)ᵀ is the room's echo from one point to another.

    Attributes:
        port_inverse: Y[ports, ports].
        basis: [static dipole, port + echo mode].
    """

    port_inverse: Complex
    basis: Complex


def static_inverse(layout: Layout) -> Complex:
    """Y, [static dipole, static dipole]."""
    return inverse_columns(layout.static, layout.static_polarizability(0.0), slice(None))


def reduce_static(layout: Layout, probes: Real) -> Reduction:
    """Reduces `layout` for mobile dipoles in the region that `probes` [point, 2] outline.

    Seen from inside, a fence has about two degrees of freedom a wavelength, however many dipoles it
    has. With B the strongest modes, the echo is that of Y·B·(Bᵀ·Y·B)⁻¹·Bᵀ·Y (Nyström).
    """
    inverse = static_inverse(layout)
    seen = np.linalg.qr(coupling(cdist(probes, layout.static)), "r") / np.sqrt(len(probes))
    _, strength, right = np.linalg.svd(seen @ inverse @ seen.T)
    kept = strength > WEAKEST_ECHO
    modes = seen.T @ right[kept].conj().T / np.sqrt(strength[kept])
    # The principal root of a symmetric matrix is symmetric, so root·rootᵀ restores it.
    root = sqrtm(np.linalg.inv(modes.T @ inverse @ modes))
    ports = slice(layout.n_ports)
    return Reduction(inverse[ports, ports], np.hstack([inverse[:, ports], inverse @ modes @ root]))
