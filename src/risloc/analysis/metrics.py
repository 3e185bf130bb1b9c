"""Metrics of evaluation cubes. Each is a statistic of one value an episode."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import xarray as xr

from risloc.physics.dipoles import Real
from risloc.scenario.blind import matched_truth


def position_error(cube: xr.Dataset) -> Real:
    """[episode], in [λ]. Here and below, `cube` is cut to one number of frames."""
    return np.hypot(*(cube.position.values - cube.true_position.values).T)


def orientation_error(cube: xr.Dataset) -> Real:
    """The wrapped difference [episode], in [rad]."""
    return np.abs(np.angle(np.exp(1j * (cube.orientation.values - cube.true_orientation.values))))


def scatterer_errors(cube: xr.Dataset) -> Real:
    """[episode, SO] under the best assignment, in [λ]. NaN if the method doesn't estimate them."""
    truth = cube.true_scatterers.values
    if "scatterers" not in cube:
        return np.full(truth.shape[:2], np.nan)
    estimate = cube.scatterers.values
    return np.linalg.norm(estimate - matched_truth(estimate, truth), axis=-1)


def covered(cube: xr.Dataset) -> Real:
    """Whether the confidence region holds the truth, [episode]. NaN if the method gives none."""
    if "region" not in cube:
        return np.full(cube.sizes["episode"], np.nan)
    error = (cube.position.values - cube.true_position.values)[..., None]
    inverse = np.linalg.pinv(cube.region.values.astype(float))
    within = (error.mT @ inverse @ error)[:, 0, 0] <= 1
    return (within & (np.linalg.det(inverse) > 0)).astype(float)


def squared_bound(cube: xr.Dataset) -> Real:
    """[episode]. NaN in a room that differs from the one that the method was told of."""
    return cube.get("position_crb", np.nan * cube.true_orientation).values.astype(float) ** 2


def blind_cube(cube: xr.Dataset) -> xr.Dataset:
    """`cube` with the blind guess for the method's estimates."""
    return cube.assign(
        position=0 * cube.true_position + cube.blind_position,
        orientation=0 * cube.true_orientation,
        scatterers=0 * cube.true_scatterers + cube.blind_scatterers,
    )


@dataclass(frozen=True)
class Metric:
    """`values` gives one number an episode; `statistic` reduces the last axis of such numbers."""

    values: Callable[[xr.Dataset], Real]
    statistic: Callable[[Real], Real]
    has_blind: bool = True


def mean(values: Real) -> Real:
    return values.mean(axis=-1)


def root_mean(squares: Real) -> Real:
    return np.sqrt(mean(squares))


def quantile(share: float) -> Metric:
    return Metric(position_error, partial(np.quantile, q=share, axis=-1))


def received_power(frame: int) -> Metric:
    """The geometric mean over episodes of the noiseless |y|² in `frame`, counted from 1."""
    return Metric(
        lambda cube: np.log(cube.received_power.sel(frame=frame).values.astype(float)),
        lambda logs: np.exp(mean(logs)),
    )


METRICS = {
    "position_rmse": Metric(lambda cube: position_error(cube) ** 2, root_mean),
    "position_median": quantile(0.5),
    "position_spread": Metric(
        position_error, lambda errors: np.subtract(*np.quantile(errors, (0.9, 0.1), axis=-1))
    ),
    "position_crb": Metric(squared_bound, root_mean, has_blind=False),
    "region_coverage": Metric(covered, mean, has_blind=False),
    "within_half_wavelength": Metric(
        lambda cube: (position_error(cube) <= 0.5).astype(float), mean
    ),
    "orientation_rmse": Metric(lambda cube: orientation_error(cube) ** 2, root_mean),
    "scatterer_rmse": Metric(lambda cube: mean(scatterer_errors(cube) ** 2), root_mean),
    "scatterer_rmse_total": Metric(  # Eq. 19 as it stands
        lambda cube: (scatterer_errors(cube) ** 2).sum(axis=1), root_mean
    ),
    "scatterers_within_wavelength": Metric(
        lambda cube: mean(np.heaviside(1 - scatterer_errors(cube), 1)), mean
    ),
}
