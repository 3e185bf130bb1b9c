"""Figures as data: an axis, panels, series and a metric."""

import re
from dataclasses import dataclass, field
from typing import Any

from risloc.config.loading import changed, flatten, nearest_key, valid_keys
from risloc.config.methods import BLIND, METHODS, is_own, method_entry, short_name
from risloc.config.settings import OwnSweep, Settings
from risloc.errors import RislocError

Changes = dict[str, Any]  # values by dotted key

FRAMES, SNR = "pilots.frames", "pilots.snr_db"
WALLS, N_RIS = "scenario.walls", "scenario.n_ris"
N_SENSORS, N_SCATTERERS = "scenario.n_sensors", "scenario.n_scatterers"
REVERBERANT = "room.reverberant"
CDF = "position_cdf"
SHARES = (CDF, "within_half_wavelength", "region_coverage", "scatterers_within_wavelength")
SWEPT = (
    "room.",
    "scenario.",
    "pilots.",
    "mismatch.",
    "evaluation.",
    "training.",
    "bcrlb.",
    "matched_field.",
    "scene_seed",
)
CONTROLS = ("proposed", "random_design", "learned_design", "oracle_scatterers", "ue_only")
MISMATCHES = {
    "displacement": "with the walls and panels displaced",
    "ris_phase_deg": "with phase errors in the RIS elements",
    "common_phase_deg": "with an unknown phase on y and y_s",
    "extra_scatterers": "with more SOs than the methods were told of",
}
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
    series = [Series(short_name(name), method_entry(name).label, name) for name in names]
    for one in series:
        shared = [other.name for other in series].count(one.name) > 1
        if is_own(one.method) and (shared or one.name in METHODS or one.name.startswith(BLIND)):
            raise RislocError(f"methods: the name {one.name} is taken; rename the class")
    return series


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


def extension_sweeps(settings: Settings) -> dict[str, Sweep]:
    """`matched_field` beside the listed methods, the controls, and the wrong maps."""
    axes = settings.axes
    methods = method_series(tuple(dict.fromkeys([*settings.methods, "matched_field"])))
    errors = [Panel("position_rmse", "RMSE"), Panel("position_median", "median")]

    def in_both_rooms(*metrics: str) -> list[Panel]:
        rooms = {"Table I's walls": False, "lossless walls": True}
        return [Panel(m, title, {REVERBERANT: rooms[title]}) for m in metrics for title in rooms]

    lossless = Series(
        "matched_field_lossless",
        "Matched field, lossless walls",
        "matched_field",
        {REVERBERANT: True},
    )
    both = in_both_rooms("position_rmse", "position_median")
    return {
        "extra/frames": Sweep(
            "Position error against T, in both rooms.", FRAMES, axes.frames, both, methods
        ),
        "extra/snr": Sweep(
            "Position error against SNR, in both rooms.", SNR, axes.snr_db, both, methods
        ),
        "extra/cdf": Sweep(
            "Distribution of the position error, in both rooms.",
            None,
            (None,),
            in_both_rooms(CDF),
            methods,
        ),
        "extra/reference": Sweep(
            "Figure 5 with matched_field, which is also shown between lossless walls.",
            None,
            (None,),
            [Panel(CDF)],
            [*methods, lossless],
        ),
        "extra/controls": Sweep(
            "The proposed estimator without adaptive design, without SO sensing, and with the true SOs.",
            SNR,
            axes.snr_db,
            [Panel("position_rmse", "position"), Panel("orientation_rmse", "orientation")],
            method_series(CONTROLS),
        ),
        "extra/bound": Sweep(
            "Position error, and the Cramér–Rao bound at the true scene for each method's own design.",
            SNR,
            axes.snr_db,
            [Panel("position_rmse", "achieved"), Panel("position_crb", "bound")],
            methods,
        ),
    } | {
        f"extra/wrong_{key.removesuffix('_deg')}": Sweep(
            f"Position error {text}.", f"mismatch.{key}", getattr(axes, key), errors, methods
        )
        for key, text in MISMATCHES.items()
    }


def _own_sweep(settings: Settings, sweep: OwnSweep) -> Sweep:
    fixed, known = flatten(sweep.at), flatten(settings.model_dump())
    for key in (sweep.x, *fixed):
        if key not in valid_keys():
            raise RislocError(f"{key} is no setting; the nearest is {nearest_key(key)}")
        if key not in known or not key.startswith(SWEPT):
            raise RislocError(f"{key} can't be varied within a figure")
    if sweep.x in fixed:
        raise RislocError(f"{sweep.x} is both its x and under `at`")
    points = [changed(settings, fixed | {sweep.x: value}) for value in sweep.values]
    values = tuple(flatten(point.model_dump())[sweep.x] for point in points)
    if len(set(values)) < len(values):
        raise RislocError("it lists a value twice")
    panels = [Panel(metric, changes=fixed) for metric in sweep.y]
    series = method_series(sweep.methods or settings.methods)
    return Sweep(f"{', '.join(sweep.y)} against {sweep.x}.", sweep.x, values, panels, series)


def own_sweeps(settings: Settings) -> dict[str, Sweep]:
    sweeps = {}
    for name, sweep in settings.sweeps.items():
        try:
            if re.fullmatch("fig[1-8]|claims|room", name, re.IGNORECASE):
                raise RislocError("that name is taken by a built-in figure")
            sweeps[name] = _own_sweep(settings, sweep)
        except RislocError as error:
            raise RislocError(f"sweeps.{name}: {error}") from None
    return sweeps
