"""The loop, and what it holds every method to."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from risloc import Action, Estimate, Method, RislocError
from risloc.episode.loop import run_episodes
from risloc.episode.protocol import allowed_states, fixed_design, project
from risloc.episode.survey import survey
from risloc.physics.channel import Channel
from risloc.physics.reduction import reduce_static
from risloc.scenario.scenes import draw_noise

METHODS = ["proposed", "beamforming_free", "ue_only", "bcrlb", "matched_field", "oracle_scatterers"]


def play(lab, method, noise=None, report=(), world=None):
    noise = draw_noise(np.random.default_rng(0), 1, 6, 5) if noise is None else noise
    with torch.no_grad():
        return run_episodes(
            method, world or lab.channel, lab.scenes(1), noise, np.random.default_rng(1), report
        )


def actions(outcome):
    """[frame, element or antenna]."""
    return torch.cat(
        [torch.cat(list(vars(o.action).values()), dim=1) for o in outcome.observations]
    )


@pytest.mark.parametrize("name", METHODS)
def test_actions_have_unit_modulus_and_depend_on_earlier_frames_only(lab, name):
    method, noise = lab.method(name), draw_noise(np.random.default_rng(0), 1, 6, 5)
    first = actions(play(lab, method, noise))
    noise[:, 3:] *= 30
    second = actions(play(lab, method, noise))
    torch.testing.assert_close(first.abs(), torch.ones(first.shape))
    assert torch.equal(first[:4], second[:4])
    assert not torch.equal(first[4], second[4])


@pytest.mark.parametrize("name", METHODS)
def test_asking_for_an_estimate_changes_nothing(lab, name):
    method = lab.method(name)
    plain, asked = play(lab, method), play(lab, method, report=range(1, 6))
    assert torch.equal(actions(plain), actions(asked))
    assert torch.equal(plain.estimates[6].position, asked.estimates[6].position)


def test_ue_only_never_reads_the_sensors(lab):
    method, noise = lab.method("ue_only"), draw_noise(np.random.default_rng(0), 1, 6, 5)
    first = play(lab, method, noise)
    noise[..., 1:] = np.nan
    assert torch.equal(first.estimates[6].position, play(lab, method, noise).estimates[6].position)


def test_methods_without_beam_design_share_their_beams(lab):
    free, bcrlb = (
        actions(play(lab, lab.method(name)))[:, -8:] for name in ("beamforming_free", "bcrlb")
    )
    assert torch.equal(free, bcrlb)
    assert len(free[:, 0].angle().unique()) == 6


class Fixed(Method):
    def __init__(self, briefing, spoil=lambda action: action, position=(1.0, 1.0)):
        super().__init__(briefing)
        self.spoil, self.position = spoil, position

    def start(self, episodes, rng):
        pass

    def act(self, frame):
        return self.spoil(Action(*(part[frame, None] for part in fixed_design(self.briefing))))

    def observe(self, observation):
        pass

    def estimate(self):
        return Estimate(torch.tensor([self.position]), torch.zeros(1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"spoil": lambda a: replace(a, ris_state=a.ris_state[:, 1:])}, "ris_state has the shape"),
        ({"spoil": lambda a: replace(a, bs_beam=a.bs_beam * np.nan)}, "bs_beam holds NaN"),
        (
            {"spoil": lambda a: replace(a, ue_beam=2 * a.ue_beam)},
            "ue_beam lies off the unit circle",
        ),
        ({"spoil": lambda a: replace(a, ue_beam=a.ue_beam.numpy())}, "ue_beam is a ndarray"),
        ({"position": (np.nan, 1.0)}, "position holds NaN"),
    ],
)
def test_a_bad_answer_names_its_method(lab, options, message):
    with pytest.raises(RislocError, match=f"method Fixed: {message}"):
        play(lab, Fixed(lab.briefing, **options))


def test_the_loop_keeps_copies_of_a_reused_buffer(lab):
    buffer = torch.ones(1, 4, dtype=torch.complex64)
    reusing = Fixed(lab.briefing, lambda a: replace(a, bs_beam=buffer.copy_(a.bs_beam)))
    assert torch.equal(actions(play(lab, reusing)), actions(play(lab, Fixed(lab.briefing))))


def test_the_true_room_may_differ_from_the_told_one(lab):
    layout = replace(lab.room.layout, fence=lab.room.layout.fence + 0.1)
    world = Channel(layout, reduce_static(layout, lab.room.probes()))
    told, true = play(lab, Fixed(lab.briefing)), play(lab, Fixed(lab.briefing), world=world)
    assert not torch.allclose(told.noiseless, true.noiseless, atol=1e-2)


@pytest.mark.parametrize("kind", ["1bit", "2bit", "table_i"])
def test_states_are_projected_with_a_straight_through_gradient(lab, kind):
    briefing = replace(
        lab.briefing, pilots=lab.settings.pilots.model_copy(update={"ris_states": kind})
    )
    allowed = allowed_states(kind, lab.settings.room.dipoles.ris)
    np.testing.assert_allclose(np.abs(allowed), 1)
    wanted = fixed_design(lab.briefing)[0]
    states = iter(wanted[:, None])
    method = Fixed(briefing, lambda action: replace(action, ris_state=next(states)))
    used = actions(play(lab, method))[:, :-8].numpy()
    np.testing.assert_array_equal(used, fixed_design(briefing)[0])
    np.testing.assert_allclose(
        used, allowed[np.abs(wanted.numpy()[..., None] - allowed).argmin(axis=-1)], atol=1e-6
    )
    project(wanted.requires_grad_(), briefing.room, briefing.pilots).real.sum().backward()
    assert torch.equal(wanted.grad, torch.ones_like(wanted))


def test_the_noise_sets_the_snr_of_the_reference_scenario(lab):
    y, _ = survey(
        lab.room, lab.channel, lab.scenes(1000), lab.settings.pilots, 8, np.random.default_rng(5)
    )
    assert 10 * np.log10(
        y.abs().square().mean().item() / lab.briefing.noise_variance
    ) == pytest.approx(30, abs=0.3)
