"""Geometry and scenes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from risloc import load_settings
from risloc.scenario.room import build_room
from risloc.scenario.scenes import Stream, draw_scenes, generator, numbered_noise, numbered_scenes


def room_of(**overrides):
    settings = load_settings(overrides)
    return build_room(settings.room, settings.scenario)


def test_the_papers_room():
    layout = room_of().layout
    assert [len(g) for g in (layout.tunable, layout.sensors, layout.bs, layout.fence)] == [
        92,
        8,
        4,
        720,
    ]
    assert pdist(layout.fence).min() == pytest.approx(0.25)
    np.testing.assert_allclose(layout.bs.mean(axis=0), (5.25, 4.4))
    # Elements 6, 18, 31, 43, ... along the left, right, top and bottom panels.
    np.testing.assert_allclose(
        layout.sensors[::2], [(0.25, 26), (34.75, 26), (16, 54.75), (16, 0.25)]
    )


def test_spare_elements_go_to_the_first_walls():
    layout = room_of(scenario={"walls": 3, "n_ris": 20}).layout
    x, y = np.concatenate([layout.tunable, layout.sensors]).T
    assert [(x == 0.25).sum(), (x == 34.75).sum(), (y == 54.75).sum()] == [7, 7, 6]


def test_metres_are_wavelengths_at_the_carrier():
    half = {
        "outline": [[0, 0], [17.5, 0], [17.5, 27.5], [0, 27.5]],
        "bs": {"position": [2.625, 2.2]},
    }
    in_metres = room_of(room=half | {"carrier_ghz": 2 * 0.299792458})
    np.testing.assert_allclose(in_metres.layout.static, room_of().layout.static, atol=1e-9)


@given(st.integers(0, 2**32), st.integers(1, 6))
def test_scenes_keep_their_clearances(seed, count):
    scenes = draw_scenes(room_of().floor, count, 200, np.random.default_rng(seed))
    ue, scatterers, bs = scenes.pose[:, :2], scenes.scatterers, (5.25, 4.4)
    assert (np.minimum(ue, (35, 55) - ue) >= 1.5).all()
    assert (np.minimum(scatterers, (35, 55) - scatterers) >= 1).all()
    assert np.linalg.norm(ue - bs, axis=1).min() > 3 - 1e-3
    assert np.linalg.norm(scatterers - bs, axis=2).min() > 1.5 - 1e-3
    assert np.linalg.norm(scatterers - ue[:, None], axis=2).min() >= 1.5
    assert all((pdist(centres) >= 1).all() for centres in scatterers)
    assert np.abs(ue - np.round(2 * ue) / 2).max() <= 0.05


def test_training_validation_and_test_scenes_are_disjoint():
    floor = room_of().floor
    poses = [
        numbered_scenes(floor, 4, 0, s, range(300)).pose for s in (Stream.VALIDATION, Stream.TEST)
    ]
    poses += [
        draw_scenes(floor, 4, 30, generator(0, Stream.TRAINING, 0, 0, step)).pose
        for step in range(30)
    ]
    assert len(np.unique(np.concatenate(poses)[:, 0])) == 1500


def test_a_scene_depends_on_its_number_and_not_on_the_panels():
    other = room_of(scenario={"walls": 1, "n_ris": 20, "n_sensors": 2}).floor
    many = numbered_scenes(room_of().floor, 4, 0, Stream.TEST, range(10))
    few = numbered_scenes(other, 4, 0, Stream.TEST, range(7, 9))
    np.testing.assert_array_equal(many.pose[7:9], few.pose)
    np.testing.assert_array_equal(many.scatterers[7:9], few.scatterers)


def test_more_frames_or_sensors_only_extend_the_noise():
    noise = numbered_noise(0, Stream.TEST, range(50), 21, 8)
    np.testing.assert_array_equal(
        noise[2:4, :6, :3], numbered_noise(0, Stream.TEST, range(2, 4), 6, 2)
    )
    assert np.mean(np.abs(noise) ** 2) == pytest.approx(1, abs=0.04)
