"""Dipoles and their polarizabilities (Eq. 3). Lengths are in wavelengths at frequency 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from risloc.errors import RislocError

Real = NDArray[np.float64]
Complex = NDArray[np.complex128]

WAVENUMBER = 2 * np.pi


@dataclass(frozen=True, eq=False)
class Dipoles:
    """A group of Lorentzian dipoles.

    Attributes:
        position: [dipole, 2], in [λ]. The group may be empty.
        f_res: resonance frequency, one value or [dipole].
        chi: charge term, one value or [dipole].
        gamma_loss: absorptive damping, one value or [dipole].
    """

    position: ArrayLike
    f_res: ArrayLike
    chi: ArrayLike
    gamma_loss: ArrayLike

    def points(self) -> Real:
        """The positions as an array [dipole, 2]."""
        points = np.asarray(self.position, dtype=float)
        if points.size and (points.ndim > 2 or points.shape[-1:] != (2,)):
            raise RislocError(f"position must have the shape [dipole, 2], not {points.shape}")
        return points.reshape(-1, 2)


def inverse_polarizability(
    f_res: ArrayLike, chi: ArrayLike, gamma_loss: ArrayLike, frequency: float = 1.0
) -> Complex:
    """1/α of Eq. 3, with the radiation damping χ²k²/4 that conserves energy."""
    wavenumber = WAVENUMBER * frequency
    detuning = (2 * np.pi * np.asarray(f_res, float)) ** 2 - wavenumber**2
    loss = wavenumber * np.asarray(gamma_loss, float)
    return (detuning + 1j * loss) / np.asarray(chi, float) ** 2 + 1j * wavenumber**2 / 4


@dataclass(frozen=True, eq=False)
class Layout:
    """Every dipole that stays put, and the kinds of those that move.

    Static dipoles are ordered: tunable RIS elements, sensors, BS antennas, fence. The first three
    groups are the *ports*.

    Attributes:
        tunable, sensors, bs, fence: positions [dipole, 2], in [λ].
        ue_shape: the UE's antennas about its centre at orientation 0, [antenna, 2].
        scatterer_shape: one scattering object's dipoles about its centre, [dipole, 2].
        antenna_load: 1/α of a BS or UE antenna.
        wall_load: 1/α of a fence or scatterer dipole.
        ris_damping: b = Im(1/α) of an RIS element, whatever its tuning.
    """

    tunable: Real
    sensors: Real
    bs: Real
    fence: Real
    ue_shape: Real
    scatterer_shape: Real
    antenna_load: complex
    wall_load: complex
    ris_damping: float

    @property
    def static(self) -> Real:
        """Positions of all static dipoles, [dipole, 2]."""
        return np.concatenate([self.tunable, self.sensors, self.bs, self.fence])

    @property
    def n_ports(self) -> int:
        return len(self.tunable) + len(self.sensors) + len(self.bs)

    @property
    def sensor_load(self) -> complex:
        """1/α of a sensor: an RIS element held at resonance."""
        return 1j * self.ris_damping

    def static_polarizability(self, ris_state: ArrayLike) -> Complex:
        """α of the static dipoles, [dipole]. A unit-modulus state walks the Lorentzian circle."""
        tunable = (1 + np.asarray(ris_state, complex)) / (2j * self.ris_damping)
        return np.concatenate(
            [
                np.broadcast_to(tunable, len(self.tunable)),
                np.full(len(self.sensors), 1 / self.sensor_load),
                np.full(len(self.bs), 1 / self.antenna_load),
                np.full(len(self.fence), 1 / self.wall_load),
            ]
        )

    def mobile_load(self, n_mobile: int) -> Complex:
        """1/α of a scene's mobile dipoles, [dipole]: the UE's antennas, then the scatterers'."""
        is_antenna = np.arange(n_mobile) < len(self.ue_shape)
        return np.where(is_antenna, self.antenna_load, self.wall_load)
