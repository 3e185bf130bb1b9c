"""Bayesian optimisation over a space of listed values (Section V-B)."""

import warnings
from typing import Any

import numpy as np
import optuna
from optuna.distributions import IntDistribution

RANDOM_TRIALS = 5

Space = dict[str, list[Any]]


def propose(space: Space, tried: list[dict[str, Any]], losses: list[float]) -> dict[str, Any]:
    """The next point to try, by a Gaussian process. It follows from the trials so far alone.

    A trial that diverged has the loss NaN, and counts as the worst so far.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    ranks = {name: IntDistribution(0, len(values) - 1) for name, values in space.items()}
    with warnings.catch_warnings(action="ignore"):
        study = optuna.create_study(
            sampler=optuna.samplers.GPSampler(seed=len(tried), n_startup_trials=RANDOM_TRIALS)
        )
        worst = max([loss for loss in losses if not np.isnan(loss)], default=1.0)
        for point, loss in zip(tried, np.nan_to_num(losses, nan=worst), strict=True):
            ranked = {name: values.index(point[name]) for name, values in space.items()}
            study.add_trial(
                optuna.trial.create_trial(params=ranked, distributions=dict(ranks), value=loss)
            )
        chosen = study.ask(dict(ranks)).params
    return {name: space[name][rank] for name, rank in chosen.items()}
