"""The reference solver: Eqs. 1–4 as one dense float64 system."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import j0, y0

from risloc.errors import RislocError
from risloc.physics.dipoles import (
    WAVENUMBER,
    Complex,
    Dipoles,
    Layout,
    Real,
    inverse_polarizability,
)


def coupling(distance: Real, frequency: float = 1.0) -> Complex:
    """The off-diagonal entry of W, j(k²/4)·H₀⁽²⁾(kr): minus the Green's function of Eq. 4."""
    wavenumber = WAVENUMBER * frequency
    return wavenumber**2 / 4 * (y0(wavenumber * distance) + 1j * j0(wavenumber * distance))


def coupling_matrix(position: Real, frequency: float = 1.0) -> Complex:
    """W with a zero diagonal, [dipole, dipole]."""
    distance = cdist(position, position)
    np.fill_diagonal(distance, 1.0)
    if not distance.all():
        x, y = position[np.argwhere(distance == 0)[0, 0]]
        raise RislocError(f"two dipoles coincide at ({x:g}, {y:g})")
    matrix = coupling(distance, frequency)
    np.fill_diagonal(matrix, 0)
    return matrix


def inverse_columns(
    position: Real, polarizability: Complex, columns: slice, frequency: float = 1.0
) -> Complex:
    """W⁻¹[:, columns]. Rows are scaled by α first, so an open circuit (α = 0) is fine."""
    system = np.eye(len(position)) + polarizability[:, None] * coupling_matrix(position, frequency)
    return np.linalg.solve(system, np.diag(polarizability)[:, columns]).astype(complex)


def channel_matrix(
    frequency: float, tx: Dipoles, rx: Dipoles, env: Dipoles, ris: Dipoles
) -> Complex:
    """The channel H [rx, tx] of Eqs. 1–2, in complex128. `env` and `ris` may be empty."""
    groups = (tx, rx, env, ris)
    points = [group.points() for group in groups]
    load = np.concatenate(
        [
            np.broadcast_to(inverse_polarizability(g.f_res, g.chi, g.gamma_loss, frequency), len(p))
            for g, p in zip(groups, points, strict=True)
        ]
    )
    position = np.concatenate(points)
    if not (frequency > 0 and np.isfinite(load).all() and np.isfinite(position).all()):
        raise RislocError("the frequency must be positive, chi non-zero, and every value finite")
    n_tx, n_rx = len(points[0]), len(points[1])
    inverse = inverse_columns(position, 1 / load, slice(n_tx), frequency)
    return (load[:, None] * inverse)[n_tx : n_tx + n_rx]


def scene_moments(layout: Layout, mobile: Real, ris_state: Complex) -> Complex:
    """W⁻¹[:, BS] of one scene: the static dipoles' rows, then the mobile ones'.

    Args:
        mobile: positions [dipole, 2] of the UE's antennas, then of the scatterers' dipoles.
        ris_state: [tunable element].
    """
    polarizability = np.concatenate(
        [layout.static_polarizability(ris_state), 1 / layout.mobile_load(len(mobile))]
    )
    bs = slice(layout.n_ports - len(layout.bs), layout.n_ports)
    return inverse_columns(np.concatenate([layout.static, mobile]), polarizability, bs)


def scene_channels(layout: Layout, mobile: Real, ris_state: Complex) -> tuple[Complex, Complex]:
    """H_BS-U [UE antenna, BS antenna] and H_BS-S [sensor, BS antenna]; see `scene_moments`."""
    moments = scene_moments(layout, mobile, ris_state)
    to_ue = moments[-len(mobile) :][: len(layout.ue_shape)]
    to_sensors = moments[len(layout.tunable) :][: len(layout.sensors)]
    return layout.antenna_load * to_ue, layout.sensor_load * to_sensors
