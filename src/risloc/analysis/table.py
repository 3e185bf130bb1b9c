"""A sweep's numbers, as the table that its figure draws."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from risloc.analysis.bootstrap import interval, replicates
from risloc.analysis.metrics import METRICS, blind_cube, position_error
from risloc.config.methods import BLIND
from risloc.config.sweeps import CDF, SHARES
from risloc.physics.dipoles import Real

COLUMNS = ["panel", "series", "x", "y", "low", "high", "episodes", "source"]
CDF_ERRORS = np.logspace(-3.5, 2.5, 121)  # [λ]


def _cdf(ranks: Real) -> Real:
    """The share of errors up to each of CDF_ERRORS, [error, sample], from ranks [sample, episode]."""
    counts = np.stack([np.bincount(row, minlength=len(CDF_ERRORS) + 1) for row in ranks], axis=1)
    return counts.cumsum(axis=0)[:-1] / ranks.shape[1]


def _rows(row: dict[str, Any], cubes: list[xr.Dataset]) -> pd.DataFrame:
    """The table's rows for one point, from its cube of each seed."""
    if row["metric"] == CDF:
        x, statistic = CDF_ERRORS, _cdf
        values: Any = np.searchsorted(CDF_ERRORS, [position_error(cube) for cube in cubes])
    else:
        metric = METRICS[row["metric"]]
        x, statistic = [row["x"]], metric.statistic  # type: ignore[assignment]
        values = np.array([metric.values(cube) for cube in cubes])
    low, high = interval(replicates(values, statistic))
    if row["metric"] in SHARES:
        high = np.minimum(high, 1)
    y = statistic(values.reshape(1, -1)).ravel()
    if row["metric"] in SHARES and row["metric"] != CDF and y[0] in (0, 1):
        # Resamples of episodes that all agree show no spread; this is the exact binomial interval.
        edge = np.array([0.025 ** (1 / values.shape[1])])
        low, high = (edge, y) if y[0] else (y, 1 - edge)
    cells = [
        row["panel"],
        row["series"],
        x,
        y,
        low,
        high,
        values.shape[1],
        ";".join(row["sources"]),
    ]
    return pd.DataFrame(dict(zip(COLUMNS, cells, strict=True)))


def sweep_table(rows: list[dict[str, Any]], cubes: dict[str, xr.Dataset]) -> pd.DataFrame:
    """Each point's value and 95% interval, and the blind guess on the same scenes.

    Args:
        rows: each has a panel, series, x, metric, number of frames, and its cubes' `sources`.
        cubes: by source.
    """
    tables = []
    blind: dict[tuple[str, Any], dict[int, pd.DataFrame]] = {}
    for row in rows:
        cut = [cubes[source].sel(frames=row["frames"]) for source in row["sources"]]
        tables.append(_rows(row, cut))
        if row["metric"] != CDF and not METRICS[row["metric"]].has_blind:
            continue
        # A blind guess of the SOs depends on how many there are.
        n_scatterers = cut[0].sizes["scatterer"] if "scatterer" in row["metric"] else 0
        by_count = blind.setdefault((row["panel"], row["x"]), {})
        if n_scatterers not in by_count:
            by_count[n_scatterers] = _rows(
                row | {"sources": row["sources"][:1]}, [blind_cube(cut[0])]
            )
    for by_count in blind.values():
        for table in by_count.values():
            name = BLIND if len(by_count) == 1 else f"{BLIND} {table.series[0]}"
            tables.append(table.assign(series=name))
    return pd.concat(tables, ignore_index=True)
