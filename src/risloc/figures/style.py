"""The look of every figure: an IEEE column, embedded fonts, and series that differ in grey too."""

import textwrap
import zlib
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure

COLUMN, PAGE = 3.5, 7.16  # widths [in]
NOTE_POINTS = 6


class Look(NamedTuple):
    color: str
    marker: str
    linestyle: Any

    def line(self) -> dict[str, Any]:
        return self._asdict()


METHOD_LOOKS = {
    "proposed": Look("#0b4f9e", "o", "-"),
    "beamforming_free": Look("#e69f00", "s", "--"),
    "ue_only": Look("#009e73", "^", "-."),
    "bcrlb": Look("#b2182b", "D", (0, (1, 1))),
    "matched_field": Look("#000000", "*", "-"),
    "matched_field_lossless": Look("#777777", "*", (0, (4, 1.5))),
    "random_design": Look("#8c510a", "P", (0, (3, 1, 1, 1, 1, 1))),
    "learned_design": Look("#56b4e9", "X", (0, (2, 2))),
    "oracle_scatterers": Look("#cc79a7", "<", (0, (6, 2, 1, 2))),
}
OTHER_LOOKS = (
    Look("#7b3294", "v", (0, (5, 1))),
    Look("#808000", ">", (0, (4, 3))),
    Look("#d55e00", "p", (0, (4, 1, 1, 1))),
    Look("#17a2b8", "h", (0, (2, 1))),
    Look("#e7298a", "d", (0, (7, 2))),
)
BLIND_LINE: dict[str, Any] = {"color": "0.35", "linewidth": 0.5, "zorder": 3}


def looks(names: Iterable[str]) -> dict[str, Look]:
    """Each series' look. A user's method gets one by its name, or the next if that is taken."""
    chosen: dict[str, Look] = {}
    for number, name in enumerate(names):
        if "=" in name:  # `proposed` at one value of a setting
            shades, lines = ("#6baed6", "#2171b5", "#08254b"), (":", "--", "-")
            chosen[name] = Look(shades[number % 3], "o", lines[(number + number // 3) % 3])
        else:
            first = zlib.crc32(name.encode()) % len(OTHER_LOOKS)
            others = OTHER_LOOKS[first:] + OTHER_LOOKS[:first]
            free = next((look for look in others if look not in chosen.values()), others[0])
            chosen[name] = METHOD_LOOKS.get(name, free)
    return chosen


def style() -> AbstractContextManager[None]:
    return mpl.rc_context(
        sns.axes_style("ticks")
        | {
            "font.family": "STIXGeneral",  # Times-like, and shipped with matplotlib
            "mathtext.fontset": "stix",
            "pdf.fonttype": 42,
            "font.size": 8,
            "axes.titlesize": 8,
            "axes.titlepad": 3,
            "axes.labelpad": 2,
            "axes.linewidth": 0.5,
            "legend.fontsize": 7.5,
            "legend.frameon": False,
            "legend.columnspacing": 1.0,
            "legend.handlelength": 2.6,
            "legend.handletextpad": 0.5,
            "lines.linewidth": 1.0,
            "lines.markersize": 3.5,
            "grid.linewidth": 0.3,
            "grid.color": "0.88",
            "figure.constrained_layout.use": True,
        }
        | {f"{axis}tick.labelsize": 7.5 for axis in "xy"}
        | {
            f"{axis}tick.major.{key}": value
            for axis in "xy"
            for key, value in (("width", 0.5), ("size", 2.5), ("pad", 2))
        }
        | {
            f"{axis}tick.minor.{key}": value
            for axis in "xy"
            for key, value in (("width", 0.3), ("size", 1.3))
        }
    )


def add_note(figure: Figure, note: str) -> None:
    """A line at the foot of the figure, which grows to hold it."""
    if note:
        width, height = figure.get_size_inches()
        lines = textwrap.wrap(note, round(width * 28))
        figure.set_size_inches(width, height + len(lines) * NOTE_POINTS / 55)
        figure.supxlabel("\n".join(lines), fontsize=NOTE_POINTS, style="italic", parse_math=False)
