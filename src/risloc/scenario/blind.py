"""The best guess that uses no measurement: the yardstick of every loss and figure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from risloc.physics.dipoles import Real
from risloc.scenario.scenes import Scenes

BLIND_ORIENTATION_RMSE = np.pi / np.sqrt(3)  # of any guess, as the orientation is uniform


def best_assignment(estimate: Real, truth: Real) -> NDArray[np.intp]:
    """For each estimated SO [scene, SO, 2], the true one that gives the least squared error."""
    cost = np.square(estimate[:, :, None] - truth[:, None]).sum(axis=-1)
    return np.array([linear_sum_assignment(matrix)[1] for matrix in cost])


def matched_truth(estimate: Real, truth: Real) -> Real:
    """The true SOs [scene, SO, 2] in the order of the estimates."""
    return np.take_along_axis(truth, best_assignment(estimate, truth)[..., None], axis=1)


@dataclass(frozen=True, eq=False)
class BlindGuess:
    """A constant position [2] and SO centres [SO, 2], with their RMSE [λ] (for an SO, per object)."""

    position: Real
    scatterers: Real
    position_rmse: float
    scatterer_rmse: float


def blind_guess(scenes: Scenes) -> BlindGuess:
    """The constants that fit `scenes` best. The SOs' come from Lloyd's iteration."""
    position = scenes.pose[:, :2].mean(axis=0)
    scatterers = scenes.scatterers[0]
    for _ in range(30):
        matched = matched_truth(scatterers[None], scenes.scatterers)
        scatterers = matched.mean(axis=0)

    def rmse(error: Real) -> float:
        return float(np.sqrt(np.square(error).sum(axis=-1).mean()))

    return BlindGuess(
        position, scatterers, rmse(scenes.pose[:, :2] - position), rmse(matched - scatterers)
    )
