"""The pilot protocol of Section II-C. This loop alone holds the truth."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from risloc.episode.checks import checked_action, checked_estimate
from risloc.episode.method import Estimate, Method, Observation
from risloc.episode.protocol import project, sensing_beam
from risloc.physics.channel import TOLERANCE, Channel
from risloc.physics.dipoles import Complex
from risloc.scenario.scenes import Scenes, Stream, generator, numbered_noise


@dataclass(frozen=True)
class Outcome:
    """What a batch of episodes gave.

    Attributes:
        estimates: by the number of frames that each has used.
        observations: what the method saw, one a frame.
        noiseless: y without its noise, [episode, frame].
    """

    estimates: dict[int, Estimate]
    observations: list[Observation]
    noiseless: Tensor


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seeds torch's global generator, which a method may draw from, and then puts it back."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def run_episodes(
    method: Method,
    world: Channel,
    scenes: Scenes,
    noise: Complex,
    rng: np.random.Generator,
    report: Collection[int] = (),
    tolerance: float = TOLERANCE,
) -> Outcome:
    """Plays a batch of episodes.

    Args:
        method: it holds the room that it was told of, in its briefing.
        world: the true room's channel; as a rule, the briefing's.
        noise: of variance 1, [episode, frame, y and then each sensor].
        rng: for the method's own use.
        report: numbers of frames after which to ask for an estimate, besides the last.
    """
    briefing, episodes = method.briefing, len(scenes)
    links = world.links(scenes.pose, scenes.scatterers, tolerance)
    scaled_noise = world.tensor(np.sqrt(briefing.noise_variance) * noise)

    method.start(episodes, rng)
    if method.oracle:
        method.reveal(world.points(scenes.scatterers.copy()))
    estimates, observations, noiseless = {}, [], []
    for frame in range(briefing.pilots.frames):
        action = checked_action(method, method.act(frame), episodes)
        action = replace(
            action, ris_state=project(action.ris_state, briefing.room, briefing.pilots)
        )
        beam = sensing_beam(briefing.pilots, frame, action.bs_beam)
        y, y_s = links.measure(action.ris_state, action.bs_beam, action.ue_beam, beam)
        noiseless.append(y.detach())
        observations.append(
            Observation(
                action, beam, y + scaled_noise[:, frame, 0], y_s + scaled_noise[:, frame, 1:]
            )
        )
        method.observe(observations[-1])
        if frame + 1 in report or frame + 1 == briefing.pilots.frames:
            estimates[frame + 1] = checked_estimate(method, method.estimate(), episodes)
    return Outcome(estimates, observations, torch.stack(noiseless, dim=1))


def play_numbered(
    method: Method,
    world: Channel,
    scenes: Scenes,
    seed: int,
    stream: Stream,
    numbers: range,
    report: Sequence[int] = (),
) -> Outcome:
    """Plays the episodes `numbers` of `scenes` as one batch, each with its own fixed noise."""
    briefing = method.briefing
    noise = numbered_noise(
        seed, stream, numbers, briefing.pilots.frames, briefing.room.scenario.n_sensors
    )
    rng = generator(seed, Stream.METHOD, stream, numbers.start)
    torch_seed = int(generator(seed, Stream.METHOD, stream, numbers.start, 1).integers(2**63))
    with seeded(torch_seed, world.device), torch.no_grad():
        return run_episodes(method, world, scenes[numbers.start : numbers.stop], noise, rng, report)
