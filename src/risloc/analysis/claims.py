"""The paper's 13 claims, each as a set of comparisons."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, cast

from risloc.analysis.verdict import UNTESTABLE, Comparison, Point

ORDER = ("proposed", "beamforming_free", "ue_only", "bcrlb")
LEARNED = ORDER[:3]
POSITION, ORIENTATION, SCATTERERS = "position_rmse", "orientation_rmse", "scatterer_rmse"
POSE = (POSITION, ORIENTATION)
QUANTILES = tuple(f"position_quantile@{share}" for share in (0.25, 0.5, 0.75, 0.9))

Comparisons = list[Comparison]


def _differences(point: Point, other: Point) -> str:
    pairs = zip(Point._fields, point, other, strict=True)
    return ", ".join(a if key == "method" else f"{key} {a:g}" for key, a, b in pairs if a != b)  # type: ignore[misc]


class Claims:
    """Builds each claim's comparisons.

    Args:
        reference: `proposed` at the reference point.
        axes: the values of each swept coordinate, ascending.
    """

    def __init__(self, reference: Point, axes: dict[str, Sequence[Any]]) -> None:
        self.reference, self.axes = reference, axes

    def at(self, method: str = "proposed", **changes: Any) -> Point:
        return self.reference._replace(method=method, **changes)

    def less(self, first: Point, second: Point, metric: str, required: bool = True) -> Comparison:
        alike = {key: a for key, a, b in zip(Point._fields, first, second, strict=True) if a == b}
        shared = self.reference._replace(**cast(Any, alike))
        where = _differences(shared, self.reference)
        text = f"{metric.replace('@', ' ')} of {_differences(first, second)} over {_differences(second, first)}"
        text += f" ({where})" if where else ""
        return Comparison(text, ((first, metric),), ((second, metric),), required)

    def along(self, point: Point, axis: str) -> list[Point]:
        return [point._replace(**{axis: value}) for value in self.axes[axis]]

    def falls(self, points: list[Point], metric: str, each_step: bool = False) -> Comparisons:
        """The metric falls from the first of `points` to the last, and rises at no step."""
        if len(points) < 2:
            return [UNTESTABLE]
        steps = [
            self.less(b, a, metric, each_step or len(points) == 2) for a, b in pairwise(points)
        ]
        ends = len(points) > 2 and not each_step
        return [self.less(points[-1], points[0], metric)] * ends + steps

    def steeper(self, text: str, steep: list[Point], flat: list[Point], metric: str) -> Comparisons:
        """From end to end, the metric falls by a larger factor along `steep` than along `flat`."""
        if len(steep) < 2 or steep == flat:
            return [UNTESTABLE]
        smaller, larger = (
            ((steep[-1], metric), (flat[0], metric)),
            ((steep[0], metric), (flat[-1], metric)),
        )
        return [Comparison(f"{metric}, {text}", smaller, larger)]

    def beats(self, winners: Sequence[str], losers: Sequence[str]) -> Comparisons:
        """At every point of Figures 3 and 4."""
        places = dict.fromkeys(self.along(self.at(), "frames") + self.along(self.at(), "snr_db"))
        return [
            self.less(place._replace(method=winner), place._replace(method=loser), metric)
            for place in places
            for winner in winners
            for loser in losers
            for metric in POSE
        ]

    def improve_with_frames(self) -> Comparisons:
        return [
            comparison
            for method in ORDER
            for metric in POSE
            for comparison in self.falls(self.along(self.at(method), "frames"), metric)
        ]

    def distribution(self) -> Comparisons:
        best = [self.less(self.at(), self.at(other), q) for other in ORDER[1:] for q in QUANTILES]
        return best + [self.less(self.at(m), self.at("bcrlb"), "position_spread") for m in LEARNED]

    def each_wall(self) -> Comparisons:
        return [
            comparison
            for method in ORDER
            for point in self.along(self.at(method), "n_ris")
            for comparison in self.falls(self.along(point, "walls"), POSITION, each_step=True)
        ]

    def more_elements(self) -> Comparisons:
        comparisons = []
        for method in ORDER:
            for point in self.along(self.at(method), "walls"):
                line = self.along(point, "n_ris")
                text = f"the first step's fall against the last's ({method}, walls {point.walls})"
                comparisons += self.falls(line, POSITION)
                comparisons += self.steeper(text, line[:2], line[-2:], POSITION)
        return comparisons

    def order(self) -> Comparisons:
        return [
            self.less(cell._replace(method=better), cell._replace(method=worse), POSITION)
            for point in self.along(self.at(), "walls")
            for cell in self.along(point, "n_ris")
            for better, worse in pairwise(ORDER)
        ]

    def scatterers_with_sensors(self) -> Comparisons:
        by_sensors = [self.along(point, "frames") for point in self.along(self.at(), "n_sensors")]
        lines = by_sensors + [list(line) for line in zip(*by_sensors, strict=True)]
        text = "the fall with T at the most sensors against that at the fewest"
        faster = self.steeper(text, by_sensors[-1], by_sensors[0], SCATTERERS)
        return [
            comparison for line in lines for comparison in self.falls(line, SCATTERERS)
        ] + faster

    def more_scatterers(self) -> Comparisons:
        by_count = [self.along(point, "snr_db") for point in self.along(self.at(), "n_scatterers")]
        by_snr = [list(line) for line in zip(*reversed(by_count), strict=True)]
        comparisons = []
        for metric in (*POSE, SCATTERERS):
            for line in by_count + by_snr:
                comparisons += self.falls(line, metric)
            text = "the rise with M at the lowest SNR against that at the highest"
            comparisons += self.steeper(text, by_snr[0], by_snr[-1], metric)
        for line in by_count:
            text = f"the first SNR step's fall against the last's (M {line[0].n_scatterers})"
            comparisons += self.steeper(text, line[:2], line[-2:], SCATTERERS)
        return comparisons

    def focusing(self) -> Comparisons:
        last = self.reference.frames

        def rises(early: int, late: int, required: bool) -> Comparison:
            first, second = (((self.at(), f"received_power@{frame}"),) for frame in (early, late))
            return Comparison(
                f"received power in frame {early} over {late}", first, second, required
            )

        frames = sorted({1, max(1, last // 3), max(1, 2 * last // 3), last})
        return [rises(1, last, True)] * (last > 1) + [
            rises(*two, False) for two in pairwise(frames)
        ]

    def walls_over_elements(self) -> Comparisons:
        walls, n_ris = self.axes["walls"], self.axes["n_ris"]
        if len(walls) < 2 or len(n_ris) < 2:
            return []
        return [
            self.less(
                self.at(method, walls=walls[-1], n_ris=n_ris[-2]),
                self.at(method, walls=walls[0], n_ris=n_ris[-1]),
                POSITION,
            )
            for method in ORDER
        ]

    def all(self) -> dict[str, Comparisons]:
        """By each claim's wording, in order."""
        by_sensors = self.along(self.at(), "n_sensors")
        return {
            "proposed has the lowest position and orientation error at every T and SNR": self.beats(
                ORDER[:1], ORDER[1:]
            ),
            "Every method improves with T": self.improve_with_frames(),
            "Every learned method beats bcrlb": self.beats(LEARNED, ["bcrlb"]),
            "proposed has the best CDF, and bcrlb the widest": self.distribution(),
            "Error falls with each added wall": self.each_wall(),
            "Error falls with N_RIS, with diminishing returns": self.more_elements(),
            "The order is proposed, beamforming_free, ue_only, bcrlb in every cell of Fig. 6": self.order(),
            "SO error falls with S_RIS, and with T, faster at larger S_RIS": self.scatterers_with_sensors(),
            "Errors rise with M, most at low SNR, and fall with SNR; SO error saturates": self.more_scatterers(),
            "Sensing the SOs helps: proposed beats ue_only": [
                self.less(self.at(), self.at("ue_only"), metric) for metric in POSE
            ],
            "The design focuses on the UE: received power rises with t": self.focusing(),
            "UE error falls with S_RIS": [
                c for metric in POSE for c in self.falls(by_sensors, metric)
            ],
            "With enough elements, more walls help more than more elements": self.walls_over_elements(),
        }
