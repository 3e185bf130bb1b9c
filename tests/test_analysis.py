"""Metrics, intervals and verdicts, on made-up data whose answers are known."""

import itertools
from typing import get_args

import numpy as np
import pytest
import xarray as xr

from risloc.analysis import verdict
from risloc.analysis.bootstrap import interval, replicates
from risloc.analysis.claims import LEARNED, ORDER, Claims
from risloc.analysis.metrics import METRICS, mean
from risloc.analysis.report import markdown, verdict_table
from risloc.analysis.table import sweep_table
from risloc.analysis.verdict import Evidence, Point, judge
from risloc.config.settings import MetricName
from risloc.figures.sweep import Y_LABELS

EPISODES = 200
REFERENCE = Point("proposed", 2, 100, 4, 8, 21, 30.0)
AXES = {
    "frames": [3, 12, 21],
    "snr_db": [10.0, 20.0, 30.0],
    "walls": [1, 2],
    "n_ris": [20, 60, 100],
    "n_sensors": [2, 6],
    "n_scatterers": [2, 4],
}
CLAIMS = Claims(REFERENCE, AXES)
SHARED = np.random.default_rng(0).uniform(0.5, 1.5, EPISODES)  # each scene's difficulty


@pytest.fixture(autouse=True)
def fewer_resamples(monkeypatch):
    monkeypatch.setattr(verdict, "RESAMPLES", 400)


def cube(errors, power_slope=0.0):
    """Every estimate is off by `errors`; a blind guess is off by 1,000."""
    along_x = np.column_stack([errors, 0 * errors])
    return xr.Dataset(
        {
            "position": (("episode", "axis"), along_x),
            "true_position": (("episode", "axis"), 0 * along_x),
            "blind_position": ("axis", [1000.0, 0]),
            "orientation": ("episode", 3 + errors / 1000),
            "true_orientation": ("episode", 3 + 0 * errors),
            "scatterers": (("episode", "scatterer", "axis"), along_x[:, None]),
            "true_scatterers": (("episode", "scatterer", "axis"), 0 * along_x[:, None]),
            "blind_scatterers": (("scatterer", "axis"), [[1000.0, 0]]),
            "received_power": (
                ("episode", "frame"),
                errors[:, None] * np.exp(power_slope * np.arange(21)),
            ),
        },
        coords={"frame": np.arange(1, 22)},
    )


def papers_world(p):
    """A log error under which every claim holds."""
    return (
        0.5 * ORDER.index(p.method)
        - p.walls
        + 20 / p.n_ris
        - 0.01 * p.frames * p.n_sensors
        + 10 * p.n_scatterers / p.snr_db / 4
    )


def evidence_for(comparisons, log_error, power_slope=0.0, seeds=1):
    points = {p for c in comparisons for p, _ in (*c.smaller, *c.larger)}
    cubes = {
        p: [cube(SHARED * np.exp(log_error(p, s)), power_slope) for s in range(seeds)]
        for p in points
    }
    return Evidence(cubes, set(LEARNED))


@pytest.mark.parametrize("claim", range(13), ids=lambda i: f"claim {i + 1}")
@pytest.mark.parametrize(
    ("sign", "expected"), [(1, "reproduced"), (-1, "contradicted"), (0, "inconclusive")]
)
def test_each_verdict_in_each_outcome(claim, sign, expected):
    comparisons = list(CLAIMS.all().values())[claim]
    found = judge(
        comparisons, evidence_for(comparisons, lambda p, _: sign * papers_world(p), 0.1 * sign)
    )
    assert found.verdict == expected
    assert np.sign(round(1 - found.effect, 9)) == sign
    assert found.low - 1e-9 <= found.effect <= found.high + 1e-9


def test_one_clear_exception_contradicts_a_claim_of_many_comparisons():
    comparisons, odd = CLAIMS.order(), REFERENCE._replace(method="bcrlb", walls=1, n_ris=60)
    found = judge(
        comparisons, evidence_for(comparisons, lambda p, _: papers_world(p) - 3 * (p == odd))
    )
    assert (found.verdict, found.opposed, found.supported) == (
        "contradicted",
        1,
        len(comparisons) - 1,
    )
    assert "ue_only over bcrlb (walls 1, n_ris 60)" in found.least_favourable


def test_noise_alone_decides_nothing():
    comparisons, rng = CLAIMS.order(), np.random.default_rng(1)
    found = judge(
        comparisons, evidence_for(comparisons, lambda p, _: 0.2 * rng.standard_normal(EPISODES))
    )
    assert found.verdict == "inconclusive"


def test_the_spread_between_seeds_widens_the_interval():
    comparisons = list(CLAIMS.all().values())[9]

    def log_error(point, seed):
        return (-0.2, 0.3, -0.2)[seed] * (point.method == "proposed")

    assert judge(comparisons, evidence_for(comparisons, log_error)).verdict == "reproduced"
    assert (
        judge(comparisons, evidence_for(comparisons, log_error, seeds=3)).verdict == "inconclusive"
    )


def test_a_network_at_the_blind_guess_is_reported_as_that():
    everything = list(itertools.chain(*CLAIMS.all().values()))
    evidence = evidence_for(
        everything, lambda p, _: 7 if p.method == "ue_only" else papers_world(p)
    )
    table = verdict_table(CLAIMS, evidence).set_index("claim", drop=False)
    assert table.verdict[10] == "inconclusive"
    assert "ue_only's position_rmse" in table.no_better_than_blind[10]
    page = markdown(table, [0], "")
    assert "Claim 10: ue_only" in page
    assert "trained once" in page


def test_a_network_at_the_blind_guess_that_loses_contradicts_the_claim():
    comparisons = CLAIMS.beats(["ue_only"], ["bcrlb"])
    evidence = evidence_for(comparisons, lambda p, _: 7 * (p.method == "ue_only"))
    assert judge(comparisons, evidence).verdict == "contradicted"


def test_a_claim_with_a_part_that_the_axes_cannot_test_is_not_reproduced():
    full, short = (Claims(REFERENCE, AXES | {"n_ris": n}) for n in ([20, 60, 100], [20, 100]))
    evidence = evidence_for(full.more_elements(), lambda p, _: papers_world(p))
    assert judge(full.more_elements(), evidence).verdict == "reproduced"
    assert judge(short.more_elements(), evidence).verdict == "inconclusive"


def test_intervals_over_three_seeds_hold_the_truth():
    values = np.exp(0.1 * np.random.default_rng(0).normal(size=(300, 3, 1))) * np.ones(20)
    low, high = np.array([interval(replicates(v, mean, resamples=300)) for v in values]).T
    assert np.mean((low < 1) & (high > 1)) == pytest.approx(0.95, abs=0.04)


def test_a_claim_without_its_methods_is_not_tested():
    assert "not tested" in judge(CLAIMS.order(), Evidence({}, set())).least_favourable


def test_metrics_wrap_angles_and_match_sos():
    made = (
        cube(np.array([3.0, 4.0]))
        .drop_dims("scatterer")
        .assign(
            position_crb=("episode", [1, 3]),
            region=(("episode", "axis", "other_axis"), [[[10, 0], [0, 1]], [[15, 0], [0, 99]]]),
            orientation=("episode", [3 + 2 * np.pi + 0.1, 2.9]),
            true_scatterers=(("episode", "scatterer", "axis"), [[[0, 0], [9, 9]]] * 2),
            scatterers=(("episode", "scatterer", "axis"), [[[9, 9.5], [2, 0]]] * 2),
        )
    )
    values = {name: metric.statistic(metric.values(made)) for name, metric in METRICS.items()}
    assert set(values) == set(get_args(MetricName)) == set(Y_LABELS) - {"position_cdf"}
    assert values == pytest.approx(
        {
            "position_crb": 5**0.5,
            "region_coverage": 0.5,
            "position_rmse": 12.5**0.5,
            "position_median": 3.5,
            "position_spread": 0.8,
            "within_half_wavelength": 0,
            "orientation_rmse": 0.1,
            "scatterer_rmse": 2.125**0.5,
            "scatterer_rmse_total": 4.25**0.5,
            "scatterers_within_wavelength": 0.5,
        }
    )


def test_intervals_hold_the_truth_about_95_times_in_100():
    samples = np.random.default_rng(0).normal(size=(300, 1, 100))
    low, high = np.array(
        [interval(replicates(sample, mean, resamples=500)) for sample in samples]
    ).T
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.035)


def test_a_cdf_counts_the_errors_up_to_each_x():
    row = {
        "panel": "a",
        "series": "m",
        "x": None,
        "metric": "position_cdf",
        "frames": 1,
        "sources": ["f"],
    }
    table = sweep_table([row], {"f": cube(SHARED).expand_dims(frames=[1])}).query("series == 'm'")
    np.testing.assert_allclose(table.y, [np.mean(x >= SHARED) for x in table.x])


def test_a_share_of_all_episodes_still_has_an_interval():
    row = {"panel": "a", "series": "m", "x": 1, "metric": "within_half_wavelength", "frames": 1}
    table = sweep_table(
        [row | {"sources": ["f"]}], {"f": cube(np.zeros(16)).expand_dims(frames=[1])}
    )
    np.testing.assert_allclose(
        table[["y", "low", "high"]], [[1, 0.794, 1], [0, 0, 0.206]], atol=1e-3
    )
