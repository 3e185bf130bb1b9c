"""Trains a method end to end through the channel, with Adam, on fresh episodes.

Every random draw is keyed by its step, so a run that resumes from `state` gives the same numbers as
an unbroken one.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from risloc.episode.loop import Outcome, play_numbered, run_episodes
from risloc.episode.method import Method, as_real
from risloc.errors import RislocError
from risloc.physics.channel import Channel
from risloc.scenario.scenes import Scenes, Stream, draw_noise, draw_scenes, generator
from risloc.training.loss import TERMS, mean_squares, total_loss

TOLERANCE = 2e-3  # of the channel's residual: y is then good to 1e-3, far below the noise
WARM_UP = 0.03  # share of the steps
GRADIENT_NORM = 1.0
CURVES = ("training_loss", "validation_loss", *(f"validation_{term}_rmse" for term in TERMS))


class DivergedError(RislocError):
    """Training has driven the weights to where they give NaN or overflow."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    episodes_per_epoch: int
    batch_size: int
    learning_rate: float
    scatterer_loss: str = "last_frame"

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self.episodes_per_epoch / self.batch_size)

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    def episodes(self, step: int) -> int:
        """The batch of `step`. An epoch's episodes are shared evenly among its steps."""
        share, rest = divmod(self.episodes_per_epoch, self.steps_per_epoch)
        return share + (step % self.steps_per_epoch < rest)

    def rate(self, step: int) -> float:
        """A linear warm-up, then a cosine decay."""
        rise = min(1.0, (step + 1) / (WARM_UP * self.steps))
        return self.learning_rate * rise * (1 + math.cos(math.pi * step / self.steps)) / 2


def _part(state: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}


class Trainer:
    """One training run.

    Args:
        scene_seed: the dataset's seed, for the training stream and the validation noise.
        run: tells this run's episodes from those of other runs on the same stream.
    """

    def __init__(
        self, method: Method, schedule: Schedule, scene_seed: int, run: tuple[int, ...]
    ) -> None:
        self.method, self.schedule, self.scene_seed, self.run = method, schedule, scene_seed, run
        self.world: Channel = method.briefing.channel
        has_complex = any(weight.is_complex() for weight in method.parameters())
        self.optimizer = torch.optim.Adam(method.parameters(), fused=not has_complex)
        self.step = 0
        self.curves = np.zeros((schedule.epochs, len(CURVES)))
        self.best = method.export_weights()  # of the epoch with the lowest validation loss

    def _mean_squares(self, scenes: Scenes, play: Callable[[range], Outcome]) -> Tensor:
        """Over all of `scenes`, played as many at once as the method takes."""
        sums = []
        for start in range(0, len(scenes), self.method.episodes_at_once):
            numbers = range(start, min(start + self.method.episodes_at_once, len(scenes)))
            squares = mean_squares(play(numbers).estimates, scenes[start : numbers.stop])
            sums.append(len(numbers) * squares)
        return torch.stack(sums).sum(dim=0) / len(scenes)

    def train_step(self) -> float:
        briefing, schedule = self.method.briefing, self.schedule
        scenario, frames = briefing.room.scenario, briefing.pilots.frames
        rng = generator(self.scene_seed, Stream.TRAINING, *self.run, self.step)
        torch.manual_seed(rng.integers(2**63))
        count = schedule.episodes(self.step)
        scenes = draw_scenes(briefing.room.floor, scenario.n_scatterers, count, rng)
        noise = draw_noise(rng, count, frames, 1 + scenario.n_sensors)
        report = range(1, frames) if schedule.scatterer_loss == "every_frame" else ()
        self.method.train()

        def play(numbers: range) -> Outcome:
            some = slice(numbers.start, numbers.stop)
            own = rng.spawn(1)[0]
            return run_episodes(
                self.method, self.world, scenes[some], noise[some], own, report, TOLERANCE
            )

        loss = total_loss(self._mean_squares(scenes, play), briefing.blind)
        if not loss.requires_grad:
            raise RislocError(f"method {self.method.name}: its estimate carries no gradient")
        self.optimizer.zero_grad()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self.method.parameters(), GRADIENT_NORM)
        if not (loss + norm).isfinite():
            raise RislocError("the loss or its gradient is NaN or infinite")
        self.optimizer.param_groups[0]["lr"] = schedule.rate(self.step)
        self.optimizer.step()
        self.step += 1
        return loss.item()

    def validate(self) -> Tensor:
        """Mean squared errors [term] on the validation scenes."""
        scenes = self.method.briefing.validation
        self.method.eval()
        play = partial(
            play_numbered, self.method, self.world, scenes, self.scene_seed, Stream.VALIDATION
        )
        return self._mean_squares(scenes, play)

    def advance(self) -> None:
        """One step, and the validation if it ends an epoch."""
        epoch, done = divmod(self.step, self.schedule.steps_per_epoch)
        self.curves[epoch, 0] += self.train_step() / self.schedule.steps_per_epoch
        if done + 1 == self.schedule.steps_per_epoch:
            squares = self.validate()
            loss = total_loss(squares, self.method.briefing.blind)
            self.curves[epoch, 1:] = [loss.item(), *squares.sqrt().tolist()]
            if self.curves[: epoch + 1, 1].argmin() == epoch:
                self.best = self.method.export_weights()

    def steps(self) -> Iterator[int]:
        """Trains to the end, and yields the number of steps done after each."""
        while self.step < self.schedule.steps:
            try:
                self.advance()
            except RislocError as error:
                if self.step == 0:  # no weight has moved yet
                    raise
                raise DivergedError(
                    f"{self.method.name}'s training diverged near step {self.step + 1} ({error}); "
                    f"lower training.learning_rate from {self.schedule.learning_rate:g}"
                ) from error
            yield self.step

    def state(self) -> dict[str, Any]:
        """Arrays by name, from which `restore` carries on."""
        state = {"step": np.array(self.step), "curves": self.curves}
        state |= {f"now.{name}": value for name, value in self.method.export_weights().items()}
        state |= {f"best.{name}": value for name, value in self.best.items()}
        for index, moments in self.optimizer.state_dict()["state"].items():
            state |= {f"adam.{index}.{k}": as_real(v).numpy(force=True) for k, v in moments.items()}
        return state

    def restore(self, state: dict[str, Any]) -> None:
        self.step, self.curves = int(state["step"]), state["curves"].copy()
        self.best = _part(state, "best.")
        self.method.load_weights(_part(state, "now."))
        saved, weights = self.optimizer.state_dict(), list(self.method.parameters())
        for key, value in _part(state, "adam.").items():
            index, name = key.split(".")
            moment = torch.tensor(value)
            if name != "step" and weights[int(index)].is_complex():
                moment = torch.view_as_complex(moment)
            saved["state"].setdefault(int(index), {})[name] = moment
        self.optimizer.load_state_dict(saved)
