"""The look of every figure: an IEEE column, embedded fonts, and series that differ in grey too."""

import textwrap
import zlib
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
}
OTHER_LOOKS = (
    Look("#7b3294", "v", (0, (5, 1))),
    Look("#8c510a", "P", (0, (3, 1, 1, 1, 1, 1))),
    Look("#56b4e9", "X", (0, (2, 2))),
    Look("#cc79a7", "<", (0, (6, 2, 1, 2))),
    Look("#666600", ">", (0, (4, 3))),
)
BLIND_LINE: dict[str, Any] = {"color": "0.35", "linewidth": 0.5}


def look(name: str, number: int = 0) -> Look:
    """A method's own look. Series of `proposed` at several values of a setting go by `number`."""
    if "=" in name:
        shades, lines = ("#6baed6", "#2171b5", "#08254b"), (":", "--", "-")
        return Look(shades[number % 3], "o", lines[(number + number // 3) % 3])
    return METHOD_LOOKS.get(name) or OTHER_LOOKS[zlib.crc32(name.encode()) % len(OTHER_LOOKS)]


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
