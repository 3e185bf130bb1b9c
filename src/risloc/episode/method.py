"""What a localisation method is told, and what it must answer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from risloc.config.settings import PilotSettings
from risloc.physics.channel import Channel
from risloc.scenario.blind import BlindGuess, blind_guess
from risloc.scenario.room import Room
from risloc.scenario.scenes import Scenes


@dataclass(frozen=True, eq=False)
class Briefing:
    """All that a method knows before an episode. None of it depends on the episode.

    Attributes:
        room, channel: the room that the method is told of, and its simulator.
        noise_variance: σ² of y and of y_s.
        validation: scenes that the method may simulate, to calibrate itself.
    """

    room: Room
    channel: Channel
    pilots: PilotSettings
    noise_variance: float
    validation: Scenes

    @cached_property
    def blind(self) -> BlindGuess:
        return blind_guess(self.validation)


@dataclass(frozen=True)
class Action:
    """One frame's design: complex64 of modulus 1, each [episode, element or antenna].

    `ris_state` covers the tunable elements only, N_RIS − S_RIS of them.
    """

    ris_state: Tensor
    bs_beam: Tensor
    ue_beam: Tensor


@dataclass(frozen=True)
class Observation:
    """One frame's outcome.

    Attributes:
        action: the design as the hardware carried it out.
        sensing_beam: s_t, [episode, BS antenna].
        y: [episode].
        y_s: [episode, sensor].
    """

    action: Action
    sensing_beam: Tensor
    y: Tensor
    y_s: Tensor

    @property
    def design(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The RIS state, and the BS's, the UE's and the sensing beam."""
        return self.action.ris_state, self.action.bs_beam, self.action.ue_beam, self.sensing_beam


@dataclass(frozen=True)
class Estimate:
    """A method's answer.

    Attributes:
        position: [episode, 2], in [λ].
        orientation: [episode], in [rad].
        scatterers: centres [episode, SO, 2] in any order, or None.
        region: a 95% confidence region of the position, or None: the matrix R [episode, 2, 2] of
            the ellipse eᵀ·R⁻¹·e ≤ 1, where e is the offset from `position`.
        extras: further values [episode] to keep in the evaluation cube, by name.
    """

    position: Tensor
    orientation: Tensor
    scatterers: Tensor | None = None
    region: Tensor | None = None
    extras: dict[str, Tensor] = field(default_factory=dict)


def as_real(value: Tensor) -> Tensor:
    return torch.view_as_real(value) if value.is_complex() else value


class Method(torch.nn.Module, ABC):
    """A way to design pilots and to locate the UE from them. It is trained if it has parameters.

    The loop calls `start`, then `act` and `observe` once a frame, then `estimate`.
    """

    episodes_at_once = 250
    oracle = False  # an oracle is handed the true SOs through `reveal`, and is labelled as one

    def __init__(self, briefing: Briefing) -> None:
        super().__init__()
        self.briefing = briefing
        self.name = type(self).__name__

    def calibrate(self) -> None:
        """Called once, before training or use, and before any stored weights are loaded."""

    def export_weights(self) -> dict[str, Any]:
        """Parameters and buffers as real arrays; a complex one has a last axis for its two parts."""
        return {
            name: as_real(value).numpy(force=True).copy()
            for name, value in self.state_dict().items()
        }

    def load_weights(self, arrays: Mapping[str, Any]) -> None:
        for name, value in self.state_dict().items():
            as_real(value).copy_(torch.tensor(arrays[name]))

    @abstractmethod
    def start(self, episodes: int, rng: np.random.Generator) -> None:
        """Forgets the last batch. `rng` is independent of the scenes and the noise."""

    def reveal(self, scatterers: Tensor) -> None:
        """Receives the true SO centres [episode, SO, 2]. Called for an oracle only."""

    @abstractmethod
    def act(self, frame: int) -> Action:
        """The design of `frame`, counted from 0."""

    @abstractmethod
    def observe(self, observation: Observation) -> None:
        """Takes in a frame's measurements."""

    @abstractmethod
    def estimate(self) -> Estimate:
        """The answer after the frames so far. It must leave later actions as they would be."""
