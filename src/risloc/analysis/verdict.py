"""The one rule by which every claim is judged."""

import zlib
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from risloc.analysis.bootstrap import interval, replicates
from risloc.analysis.metrics import METRICS, Metric, blind_cube, quantile, received_power
from risloc.physics.dipoles import Real

RESAMPLES = 10_000
LEVEL = 0.95
TINY = 1e-12
RULE = (
    "A claim is a set of comparisons. Each is a ratio that the claim puts below 1, with a percentile "
    f"interval from {RESAMPLES:,} bootstrap resamples, paired on the shared test scenes and drawn over "
    "training seeds too. A claim is *contradicted* if any interval lies wholly above 1 at the level "
    "1 − 0.05/n, where n is its number of comparisons. Otherwise it is *reproduced* if every 95% "
    "interval lies wholly below 1, and *inconclusive* if not. For a trend, only its two ends must "
    "differ; the steps between can contradict it, but need not each be significant. A learned "
    "method whose RMSE is not below the blind guess's, at 95%, is named as such; its "
    "comparisons count only where it loses, against the claim, to one that is. The "
    "effect is the geometric mean of the ratios that must hold."
)


class Point(NamedTuple):
    method: str
    walls: int
    n_ris: int
    n_scatterers: int
    n_sensors: int
    frames: int
    snr_db: float


Reading = tuple[Point, str]  # a point and a metric's name


@dataclass(frozen=True)
class Comparison:
    """Claims that the product of the readings `smaller` is less than that of `larger`.

    One that isn't `required` can only contradict.
    """

    text: str
    smaller: tuple[Reading, ...]
    larger: tuple[Reading, ...]
    required: bool = True


# Stands for a part of a claim that the axes are too short to test.
UNTESTABLE = Comparison("", ((Point("", 0, 0, 0, 0, 0, 0), ""),), ())


@dataclass(frozen=True)
class Verdict:
    """`effect`, `low` and `high` are ratios; under 1, they favour the claim."""

    verdict: str
    effect: float = np.nan
    low: float = np.nan
    high: float = np.nan
    comparisons: int = 0
    supported: int = 0
    opposed: int = 0
    least_favourable: str = ""
    blind: list[Reading] = field(default_factory=list)


def _metric(name: str) -> Metric:
    kind, _, argument = name.partition("@")
    if kind == "position_quantile":
        return quantile(float(argument))
    return received_power(int(argument)) if kind == "received_power" else METRICS[name]


class Evidence:
    """Bootstrap replicates of every reading.

    Args:
        cubes: for each point, its evaluation cube of each seed, cut to the point's frames.
        learned: the methods that are trained.
    """

    def __init__(self, cubes: dict[Point, list[xr.Dataset]], learned: set[str]) -> None:
        self.cubes, self.learned = cubes, learned
        self.logs = cache(self._logs)
        self.is_blind = cache(self._is_blind)

    def _logs(self, point: Point, name: str, blind: bool = False) -> Real:
        """The log of a reading, then of its replicates."""
        metric, cubes = _metric(name), self.cubes[point]
        values = np.array([metric.values(c) for c in ([blind_cube(cubes[0])] if blind else cubes)])
        # Copies tuned for another T or SNR stem from one base model.
        model = zlib.crc32(repr(point._replace(frames=0, snr_db=0.0)).encode())
        samples = replicates(values, metric.statistic, model, RESAMPLES)
        return np.log(np.append(metric.statistic(values.ravel()), samples) + TINY)

    def _is_blind(self, point: Point, name: str) -> bool:
        ratio = self.logs(point, name) - self.logs(point, name, True)
        return not interval(ratio[1:], LEVEL)[1] < 0

    def blind_readings(self, *readings: Reading) -> list[Reading]:
        """The RMSEs behind `readings` that a learned method hasn't brought below a blind guess's."""
        found = []
        for point, name in readings:
            rmse = name if name.endswith("_rmse") else "position_rmse"
            if point.method in self.learned and self.is_blind(point, rmse):
                found.append((point, rmse))
        return found

    def log_ratio(self, comparison: Comparison) -> Any:
        return sum(self.logs(*r) for r in comparison.smaller) - sum(
            self.logs(*r) for r in comparison.larger
        )


def judge(comparisons: list[Comparison], evidence: Evidence) -> Verdict:
    """Applies RULE. A claim that lacks some of its points can't be reproduced."""
    made = [
        comparison
        for comparison in comparisons
        if all(point in evidence.cubes for point, _ in (*comparison.smaller, *comparison.larger))
    ]
    required = np.array([comparison.required for comparison in made])
    if not required.any():
        return Verdict("inconclusive", least_favourable="not tested: the settings lack its points")
    ratios = np.array([evidence.log_ratio(comparison) for comparison in made])
    blind = [evidence.blind_readings(*c.smaller, *c.larger) for c in made]
    may_support = np.array([not readings for readings in blind])
    may_oppose = np.array([not evidence.blind_readings(*c.larger) for c in made])
    supported = may_support & (interval(ratios[:, 1:], LEVEL)[1] < 0)
    opposed = may_oppose & (interval(ratios[:, 1:], 1 - (1 - LEVEL) / len(made))[0] > 0)
    if opposed.any():
        verdict = "contradicted"
    elif supported[required].all() and len(made) == len(comparisons):
        verdict = "reproduced"
    else:
        verdict = "inconclusive"
    effect = ratios[required].mean(axis=0)
    low, high = np.exp(interval(effect[1:], LEVEL))
    worst = np.where(opposed if opposed.any() else required, ratios[:, 0], -np.inf).argmax()
    return Verdict(
        verdict,
        float(np.exp(effect[0])),
        low,
        high,
        len(made),
        int(supported.sum()),
        int(opposed.sum()),
        f"{made[worst].text}: {np.exp(ratios[worst, 0]):.3g}",
        sorted({reading for readings in blind for reading in readings}),
    )
