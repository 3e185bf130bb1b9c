"""What a localisation method is told, and what it must answer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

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


@dataclass(frozen=True)
class Estimate:
    """A method's answer.

    Attributes:
        position: [episode, 2], in [λ].
        orientation: [episode], in [rad].
        scatterers: centres [episode, SO, 2] in any order, or None.
        extras: further values [episode] to keep in the evaluation cube, by name.
    """

    position: Tensor
    orientation: Tensor
    scatterers: Tensor | None = None
    extras: dict[str, Tensor] = field(default_factory=dict)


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
        """Called once, before training or use. A trained method keeps the result in buffers."""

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
