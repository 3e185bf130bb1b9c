"""Figure 2: one frame of the proposed method's closed loop."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from risloc.figures.style import PAGE

WIDTH, HEIGHT = 15, 8
BLOCKS = {  # centre, fill
    "Room with RIS,\nSOs and UE\n(Eqs. 1–6)": ((10, 19), "0.92"),
    "SO biLSTM\n(Eq. 11)": ((36, 31), "#fdf0d5"),
    "SO head\n(Eq. 12)": ((61, 31), "#fdf0d5"),
    "UE biLSTM\n(Eq. 13)": ((61, 19), "#dcebf7"),
    "Pose head\n(Eq. 17)": ((84, 19), "#dcebf7"),
    "Design network\n(Eqs. 14–15)": ((61, 6), "#def3e6"),
    "Unit modulus\n(Eq. 16)": ((36, 6), "#def3e6"),
}
ARROWS = (  # corners, label, the label's place
    (
        [(10, 23), (10, 31), (28.5, 31)],
        r"$|\mathbf{y}_s^{(t)}|,\ \angle\mathbf{y}_s^{(t)}$",
        (19, 33.2),
    ),
    ([(17.5, 19), (53.5, 19)], r"$|y^{(t)}|,\ \angle y^{(t)}$", (36, 21)),
    ([(43.5, 31), (53.5, 31)], r"$\mathbf{c}_p^{(t)}$", (48.5, 33.2)),
    ([(61, 27), (61, 23)], r"$\hat{\mathbf{p}}^{(t)}$", (64, 25)),
    ([(68.5, 31), (95, 31)], r"$\hat{\mathbf{p}}^{(T)}$", (98, 31)),
    ([(68.5, 19), (76.5, 19)], r"$\mathbf{c}_u^{(T)}$", (72.5, 21.2)),
    ([(91.5, 19), (95, 19)], r"$\hat{\mathbf{u}},\ \hat\alpha$", (98, 19)),
    ([(61, 15), (61, 10)], r"$\mathbf{s}_u^{(t)}$", (64, 12.5)),
    ([(53.5, 6), (43.5, 6)], "", (0, 0)),
    (
        [(28.5, 6), (10, 6), (10, 15)],
        r"$\mathbf{k}^{(t+1)},\ \mathbf{\omega}_\mathrm{BS}^{(t+1)},\ \mathbf{\omega}_\mathrm{UE}^{(t+1)}$",
        (18, 3.3),
    ),
)


def draw(summary: None, settings: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(PAGE, 2.65))
    axes = figure.subplots()
    axes.set(xlim=(1, 102), ylim=(0, 37), aspect="equal")
    axes.axis("off")
    for text, ((x, y), fill) in BLOCKS.items():
        corner = (x - WIDTH / 2, y - HEIGHT / 2)
        rounded = "round,pad=0,rounding_size=0.8"
        axes.add_patch(FancyBboxPatch(corner, WIDTH, HEIGHT, rounded, fc=fill, ec="black", lw=0.6))
        axes.text(x, y, text, ha="center", va="center")
    for corners, label, place in ARROWS:
        axes.add_patch(
            FancyArrowPatch(
                path=Path(corners), arrowstyle="-|>", mutation_scale=8, color="black", lw=0.7
            )
        )
        axes.text(place[0], place[1], label, ha="center", va="center", fontsize=9)
    axes.text(
        86,
        6,
        "Each biLSTM carries its states\nfrom frame $t$ to frame $t+1$.",
        ha="center",
        va="center",
        style="italic",
    )
    return figure
