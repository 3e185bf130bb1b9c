"""Scenes (a UE pose and the SOs' centres) and their noise."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import shapely
from numpy.typing import NDArray

from risloc.errors import RislocError
from risloc.physics.dipoles import Complex, Real
from risloc.scenario.floor import UE_LATTICE, Floor

UE_JITTER = 0.05  # [λ]
MAX_REDRAWS = 100_000


class Stream(IntEnum):
    """Independent random streams. Nothing drawn from one is ever drawn from another."""

    TRAINING = 1
    VALIDATION = 2
    TEST = 3
    CALIBRATION = 4
    METHOD = 5
    FIXED_DESIGN = 6
    MISMATCH = 7


def generator(seed: int, stream: Stream, *key: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(int(stream), *key)))


@dataclass(frozen=True, eq=False)
class Scenes:
    """The truth of a batch of episodes.

    Attributes:
        pose: [scene, (x, y, orientation)], in [λ] and [rad].
        scatterers: centres [scene, SO, 2], in [λ].
    """

    pose: Real
    scatterers: Real

    def __len__(self) -> int:
        return len(self.pose)

    def __getitem__(self, which: slice) -> "Scenes":
        return Scenes(self.pose[which], self.scatterers[which])


def _until_allowed(
    count: int,
    propose: Callable[[int], Real],
    allowed: Callable[[Real, NDArray[np.intp]], NDArray[np.bool_]],
) -> Real:
    """Rejection sampling of `count` points. `allowed` gets the proposals and their scenes."""
    points, pending = np.empty((count, 2)), np.arange(count)
    for _ in range(MAX_REDRAWS):
        points[pending] = propose(len(pending))
        pending = pending[~allowed(points[pending], pending)]
        if not len(pending):
            return points
    raise RislocError("room.clearance: found no place for the UE or an SO")


def _draw_ue(floor: Floor, count: int, rng: np.random.Generator) -> Real:
    low, high = np.reshape(floor.ue_region.bounds, (2, 2))

    def propose(n: int) -> Real:
        if floor.settings.ue.placement == "continuous":
            return rng.uniform(low, high, (n, 2))
        sites = rng.integers(np.floor(low / UE_LATTICE), np.ceil(high / UE_LATTICE) + 1, (n, 2))
        return UE_LATTICE * sites + rng.uniform(-UE_JITTER, UE_JITTER, (n, 2))

    return _until_allowed(count, propose, lambda p, _: shapely.contains_xy(floor.ue_region, p))


def draw_scatterer(floor: Floor, ue: Real, others: Real, rng: np.random.Generator) -> Real:
    """One more centre [scene, 2], clear of the UE [scene, 2] and the other SOs [scene, SO, 2]."""
    low, high = np.reshape(floor.scatterer_region.bounds, (2, 2))
    clearance = floor.settings.clearance

    def allowed(points: Real, scene: NDArray[np.intp]) -> NDArray[np.bool_]:
        to_others = np.linalg.norm(points[:, None] - others[scene], axis=-1)
        return (
            shapely.contains_xy(floor.scatterer_region, points)
            & (np.linalg.norm(points - ue[scene], axis=-1) >= clearance.scatterer_antennas)
            & (to_others >= clearance.scatterer_scatterer).all(axis=1)
        )

    return _until_allowed(len(ue), lambda n: rng.uniform(low, high, (n, 2)), allowed)


def draw_scenes(floor: Floor, n_scatterers: int, count: int, rng: np.random.Generator) -> Scenes:
    """Independent scenes, uniform within the clearances."""
    ue = _draw_ue(floor, count, rng)
    orientation = rng.uniform(0, 2 * np.pi, (count, 1))
    scatterers = np.empty((count, n_scatterers, 2))
    for i in range(n_scatterers):
        scatterers[:, i] = draw_scatterer(floor, ue, scatterers[:, :i], rng)
    return Scenes(np.hstack([ue, orientation]), scatterers)


def numbered_scenes(
    floor: Floor, n_scatterers: int, seed: int, stream: Stream, numbers: range
) -> Scenes:
    """Scenes that depend only on the seed, the stream, the floor, M and their own number."""
    each = [draw_scenes(floor, n_scatterers, 1, generator(seed, stream, i, 0)) for i in numbers]
    return Scenes(
        np.concatenate([scene.pose for scene in each]),
        np.concatenate([scene.scatterers for scene in each]),
    )


def draw_noise(rng: np.random.Generator, *shape: int) -> Complex:
    """Circular Gaussian noise of variance 1."""
    return rng.standard_normal((*shape, 2)).view(complex)[..., 0] / np.sqrt(2)


def numbered_noise(seed: int, stream: Stream, numbers: range, frames: int, sensors: int) -> Complex:
    """Unit noise [scene, frame, y and then each sensor]. More frames or sensors only extend it."""
    noise = [
        [
            draw_noise(generator(seed, stream, i, 1 + signal), frames)
            for signal in range(1 + sensors)
        ]
        for i in numbers
    ]
    return np.array(noise).swapaxes(1, 2)


def draw_phases(rng: np.random.Generator, *shape: int) -> Complex:
    """Unit-modulus values of uniform phase."""
    return np.exp(2j * np.pi * rng.random(shape))
