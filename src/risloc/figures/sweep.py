"""A sweep: a metric against a setting, with 95% intervals and the blind guess."""

import math
from typing import Any

import pandas as pd
import seaborn as sns
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from risloc.config.methods import BLIND
from risloc.config.sweeps import CDF, SHARES
from risloc.figures.style import BLIND_LINE, COLUMN, PAGE, Look, looks

X_LABELS = {
    None: "Position error (λ)",
    "pilots.frames": "Frames $T$",
    "pilots.snr_db": "SNR (dB)",
    "scenario.n_ris": r"RIS elements $N_\mathrm{RIS}$",
    "scenario.n_sensors": r"Sensors $S_\mathrm{RIS}$",
    "scenario.n_scatterers": "SOs $M$",
    "scenario.walls": "Walls with a panel",
    "mismatch.displacement": "Displacement (λ)",
    "mismatch.ris_phase_deg": "RIS phase error (±°)",
    "mismatch.common_phase_deg": "Common phase (±°)",
    "mismatch.extra_scatterers": "Unannounced SOs",
}
Y_LABELS = {
    CDF: "Share of episodes",
    "position_rmse": "Position RMSE (λ)",
    "position_median": "Median position error (λ)",
    "position_spread": "Position error, 10% to 90% (λ)",
    "position_crb": "Cramér–Rao bound (λ)",
    "region_coverage": "Share within the 95% region",
    "within_half_wavelength": "Share of UEs within λ/2",
    "orientation_rmse": "Orientation RMSE (rad)",
    "scatterer_rmse": "RMSE per SO (λ)",
    "scatterer_rmse_total": "RMSE of all SOs (λ)",
    "scatterers_within_wavelength": "Share of SOs within λ",
}
LOG_FROM = 10  # the ratio of the largest value to the smallest
PLAIN = FuncFormatter(lambda value, _: f"{value:g}")


def _series(axes: Axes, rows: pd.DataFrame, style: Look, is_cdf: bool, number: int) -> None:
    marks = {"markevery": (0.03 * number, 0.15)} if is_cdf else {}
    sns.lineplot(
        rows, x="x", y="y", ax=axes, errorbar=None, markeredgewidth=0, **style.line(), **marks
    )
    if len(rows) == 1:
        axes.vlines(rows.x, rows.low, rows.high, color=style.color, alpha=0.3, linewidth=3)
    axes.fill_between(rows.x, rows.low, rows.high, color=style.color, alpha=0.15, linewidth=0)


def _blind(axes: Axes, rows: pd.DataFrame, styles: dict[str, Look]) -> None:
    for name, line in rows[rows.series.str.startswith(BLIND)].groupby("series"):
        own = styles.get(str(name).removeprefix(f"{BLIND} "))
        colour: dict[str, Any] = {"color": own.color} if own else {}
        axes.plot(line.x, line.y, "_-" if len(line) == 1 else "-", **BLIND_LINE | colour)


def _scale(axes: Axes, rows: pd.DataFrame, metric: str) -> None:
    """`rows` are those of all the panels that share this one's y axis."""
    if metric == CDF:
        rising = rows[(rows.high > 0) & (rows.low < 1)].x
        axes.set(xscale="log", xlim=(rising.min() / 1.3, rising.max() * 1.3), ylim=(-0.02, 1.02))
        axes.xaxis.set_major_formatter(PLAIN)
        return
    if rows.x.nunique() <= 8:
        axes.set_xticks(rows.x.unique())
    if metric not in SHARES and rows.y.max() > LOG_FROM * rows.y.min() > 0:
        axes.set_yscale("log")
        decades = math.log10(rows.high.max() / rows.y.min())
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 3) if decades < 2 else (1,)))
        axes.yaxis.set_major_formatter(PLAIN)
        axes.yaxis.set_minor_formatter(NullFormatter())


def _categories(table: pd.DataFrame, key: str | None) -> list[Any]:
    """The x values, if they must be spaced evenly: text, or numbers whose ticks would collide."""
    values = table.x.drop_duplicates()
    if not pd.api.types.is_numeric_dtype(values):
        return list(values)
    gaps = values.sort_values().diff()
    crowded = key is not None and len(values) <= 8 and gaps.min() < gaps.sum() / 10
    return sorted(values) if crowded else []


def draw(summary: xr.Dataset, settings: dict[str, Any]) -> Figure:
    table, panels = summary.to_dataframe(), settings["panels"]
    categories = _categories(table, settings["x"])
    if categories:
        table["x"] = table.x.map(categories.index)
    shared = len({panel["metric"] for panel in panels}) == 1
    columns = 3 if len(panels) == 3 else min(2, len(panels))
    lines = math.ceil(len(panels) / columns)
    height = 0.45 + lines * (1.55 if columns == 2 else 1.9)
    figure = Figure(figsize=(PAGE if columns == 3 else COLUMN, height))
    grid = figure.subplots(lines, columns, sharex=True, sharey=shared, squeeze=False).ravel()
    styles = looks(series["name"] for series in settings["series"])

    for place, (axes, panel) in enumerate(zip(grid, panels, strict=False)):
        rows = table[table.panel == panel["name"]]
        _blind(axes, rows, styles)
        for number, (name, style) in enumerate(styles.items()):
            _series(axes, rows[rows.series == name], style, panel["metric"] == CDF, number)
        _scale(axes, table if shared else rows, panel["metric"])
        axes.set(
            xlabel=X_LABELS.get(settings["x"], settings["x"]), ylabel=Y_LABELS[panel["metric"]]
        )
        if categories:
            axes.set_xticks(
                range(len(categories)), [x if isinstance(x, str) else f"{x:g}" for x in categories]
            )
        lowest = place + columns >= len(panels)
        axes.xaxis.label.set_visible(lowest)
        axes.tick_params(labelbottom=lowest)
        axes.yaxis.label.set_visible(not shared or place % columns == 0)
        axes.grid(True)
        if len(panels) > 1:
            axes.set_title(f"({panel['name']}) {panel['title']}")
    for unused in grid[len(panels) :]:
        unused.set_visible(False)

    handles = [
        Line2D([], [], label=s["label"], **styles[s["name"]].line()) for s in settings["series"]
    ]
    if table.series.str.startswith(BLIND).any():
        handles.append(Line2D([], [], label="Blind guess", **BLIND_LINE))
    across = 4 if "=" in "".join(styles) else 6 if columns == 3 else 3
    if columns < 3 and max(len(series["label"]) for series in settings["series"]) > 17:
        across = 2
    figure.set_figheight(height + 0.14 * max(0, math.ceil(len(handles) / across) - 2))
    figure.legend(handles=handles, loc="outside upper center", ncols=across)
    return figure
