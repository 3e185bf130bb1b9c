"""The reference solver against PhysFad, an analytic case, and the laws that it must obey."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import hankel2
from support import ROOT

from risloc import Dipoles, RislocError, channel_matrix
from risloc.physics.dense import coupling_matrix, scene_channels

NOTHING = Dipoles([], [], [], [])


@pytest.mark.parametrize(
    "name", ["free_space", "paper_room", "small_room_off_resonance", "small_room_sensors"]
)
def test_agrees_with_physfad(name):
    case = json.loads((ROOT / "tests/data/physfad" / f"{name}.json").read_text())
    groups = (Dipoles(**case[group]) for group in ("tx", "rx", "env", "ris"))
    ours = channel_matrix(case["frequency"], *groups)
    assert ours.dtype == np.complex128
    np.testing.assert_allclose(
        ours, np.array(case["H_real"]) + 1j * np.array(case["H_imag"]), rtol=1e-10
    )


def test_two_resonant_dipoles():
    wave = hankel2(0, 2 * np.pi * 3.3)
    pair = (Dipoles([[x, 0]], 1, 0.5, 0) for x in (0, 3.3))
    assert channel_matrix(1, *pair, NOTHING, NOTHING)[0, 0] == pytest.approx(
        -wave / (1 - wave**2), rel=1e-12
    )


@given(st.integers(0, 2**32), st.floats(0.5, 2))
def test_reciprocity(seed, frequency):
    rng = np.random.default_rng(seed)
    a, b = (Dipoles(rng.uniform(0, 5, (n, 2)), 1, 0.5, 0) for n in (2, 3))
    room = Dipoles(rng.uniform(0, 5, (9, 2)), *rng.uniform(0.5, 3, (3, 9)))
    forward = channel_matrix(frequency, a, b, room, NOTHING)
    np.testing.assert_allclose(forward, channel_matrix(frequency, b, a, room, NOTHING).T, rtol=1e-8)


@given(st.integers(0, 2**32))
def test_every_ris_state_is_passive(lab, seed):
    layout = lab.room.layout
    state = np.exp(2j * np.pi * np.random.default_rng(seed).random(len(layout.tunable)))
    system = coupling_matrix(layout.static) + np.diag(1 / layout.static_polarizability(state))
    assert np.linalg.eigvalsh(system.imag).min() > -1e-9  # no source can draw power from the room


def test_an_open_circuit_is_no_dipole(lab):
    from dataclasses import replace

    layout, mobile = lab.room.layout, lab.room.layout.ue_shape + np.array([5.0, 6.0])
    with_open = scene_channels(layout, mobile, -np.ones(len(layout.tunable)))
    without = scene_channels(replace(layout, tunable=np.empty((0, 2))), mobile, np.empty(0))
    for first, second in zip(with_open, without, strict=True):
        np.testing.assert_allclose(first, second, rtol=1e-10)


@pytest.mark.parametrize(
    ("rx", "message"),
    [([[0, 0]], "coincide"), ([[np.nan, 0]], "finite"), ([[1, 2, 3], [4, 5, 6]], "shape")],
)
def test_bad_dipoles_are_refused(rx, message):
    with pytest.raises(RislocError, match=message):
        channel_matrix(1, Dipoles([[0, 0]], 1, 0.5, 0), Dipoles(rx, 1, 0.5, 0), NOTHING, NOTHING)
