"""Figures 3–8 as data: an axis, panels, series and a metric."""

from dataclasses import dataclass, field
from typing import Any

from risloc.config.methods import method_entry
from risloc.config.settings import Settings

Changes = dict[str, Any]  # values by dotted key

FRAMES, SNR = "pilots.frames", "pilots.snr_db"
WALLS, N_RIS = "scenario.walls", "scenario.n_ris"
N_SENSORS, N_SCATTERERS = "scenario.n_sensors", "scenario.n_scatterers"
CDF = "position_cdf"
PAPER_WALLS = ("left wall", "left, right", "left, right, top", "all four walls")


@dataclass(frozen=True)
class Panel:
    metric: str
    title: str = ""
    changes: Changes = field(default_factory=dict)


@dataclass(frozen=True)
class Series:
    name: str
    label: str
    method: str
    changes: Changes = field(default_factory=dict)


@dataclass(frozen=True)
class Sweep:
    """A figure. Each (panel, series, x) is one point: the settings with all their changes made.

    Attributes:
        x: the dotted key on the x axis; None for a CDF, which has one point a series.
    """

    caption: str
    x: str | None
    values: tuple[Any, ...]
    panels: list[Panel]
    series: list[Series]


def method_series(names: tuple[str, ...]) -> list[Series]:
    return [Series(name, method_entry(name).label, name) for name in names]


def _proposed_at(key: str, symbol: str, values: tuple[int, ...]) -> list[Series]:
    return [
        Series(f"{key.split('.')[1]}={value}", f"{symbol} = {value}", "proposed", {key: value})
        for value in values
    ]


def _wall_title(settings: Settings, walls: int) -> str:
    room = settings.room
    if room.panels is None and len(room.outline) == 4 and walls <= 4:
        return PAPER_WALLS[walls - 1]
    return f"{walls} panel{'s' * (walls > 1)}"


def paper_sweeps(settings: Settings) -> dict[str, Sweep]:
    axes, methods = settings.axes, method_series(settings.methods)
    pose = [Panel("position_rmse", "position"), Panel("orientation_rmse", "orientation")]
    return {
        "fig3": Sweep("UE error against the number of frames.", FRAMES, axes.frames, pose, methods),
        "fig4": Sweep("UE error against SNR.", SNR, axes.snr_db, pose, methods),
        "fig5": Sweep("Distribution of the position error.", None, (None,), [Panel(CDF)], methods),
        "fig6": Sweep(
            "Position error against the number of RIS elements, by the walls that carry them.",
            N_RIS,
            axes.n_ris,
            [Panel("position_rmse", _wall_title(settings, n), {WALLS: n}) for n in axes.walls],
            methods,
        ),
        "fig7": Sweep(
            "The proposed method's SO error against the number of frames, by number of sensors.",
            FRAMES,
            axes.frames,
            [Panel("scatterer_rmse")],
            _proposed_at(N_SENSORS, r"$S_\mathrm{RIS}$", axes.n_sensors),
        ),
        "fig8": Sweep(
            "The proposed method's errors against SNR, by number of SOs.",
            SNR,
            axes.snr_db,
            [*pose, Panel("scatterer_rmse", "SOs")],
            _proposed_at(N_SCATTERERS, "$M$", axes.n_scatterers),
        ),
    }
