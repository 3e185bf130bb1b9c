"""A bootstrap over test episodes and training seeds."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri, stdtrit

from risloc.physics.dipoles import Real

RESAMPLES = 2000
VALUES_AT_ONCE = 2_000_000


def replicates(
    values: Real, statistic: Callable[[Real], Real], model: int = 0, resamples: int = RESAMPLES
) -> Real:
    """The statistic of each resample of `values` [seed, episode], as [..., resample].

    Every call draws the same episodes, so replicates of two points on the same scenes are paired.
    Seeds are drawn too, and alike only for calls with the same `model`: two trainings share nothing
    by having the same seed. Resampling a few seeds understates their spread, so their part in each
    replicate, a ratio, is widened to what Student's t gives at 95%.
    """
    seeds, episodes = values.shape
    episode_rng, seed_rng = np.random.default_rng([0, 0]), np.random.default_rng([1, model])
    chunk = max(1, VALUES_AT_ONCE // episodes)
    results = []
    for start in range(0, resamples, chunk):
        count = min(chunk, resamples - start)
        index = episode_rng.integers(episodes, size=(count, 1, episodes))
        pooled = statistic(values[:, index[:, 0]].swapaxes(0, 1).reshape(count, -1))
        if seeds > 1:
            index = index + episodes * seed_rng.integers(seeds, size=(count, seeds, 1))
            drawn = statistic(values.take(index.reshape(count, -1)))
            widening = np.sqrt(seeds / (seeds - 1)) * stdtrit(seeds - 1, 0.975) / ndtri(0.975)
            pooled = pooled * np.divide(drawn, pooled, out=0 * drawn, where=pooled > 0) ** widening
        results.append(pooled)
    return np.concatenate(results, axis=-1)


def interval(samples: Real, level: float = 0.95) -> Real:
    """The percentile interval [(low, high), ...] of `samples` [..., resample]."""
    return np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=-1)
