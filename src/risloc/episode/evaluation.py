"""A method on numbered scenes, as a cube that keeps every episode's truth and estimate."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
import xarray as xr

from risloc.episode.information import cramer_rao
from risloc.episode.loop import Outcome, play_numbered
from risloc.episode.method import Method
from risloc.physics.channel import Channel
from risloc.scenario.scenes import Scenes, Stream

Arrays = dict[str, Any]  # by name, each with the episode first

LAYOUT = {
    "position": (("frames", "axis"), "wavelength"),
    "orientation": (("frames",), "rad"),
    "scatterers": (("frames", "scatterer", "axis"), "wavelength"),
    "region": (("frames", "axis", "other_axis"), "wavelength2"),
    "received_power": (("frame",), "1"),
    "position_crb": (("frames",), "wavelength"),
    "orientation_crb": (("frames",), "rad"),
    "position_bound": (("frames",), "wavelength"),
    "orientation_bound": (("frames",), "rad"),
}


def _arrays(outcome: Outcome) -> Arrays:
    answers = [
        {"position": e.position, "orientation": e.orientation, "scatterers": e.scatterers}
        | {"region": e.region}
        | e.extras
        for e in outcome.estimates.values()
    ]
    tensors = {
        name: torch.stack([answer[name] for answer in answers], dim=1)  # type: ignore[misc]
        for name, value in answers[0].items()
        if value is not None
    }
    tensors["received_power"] = outcome.noiseless.abs().square()
    return {name: value.float().numpy(force=True) for name, value in tensors.items()}


def play_batches(
    method: Method,
    world: Channel,
    scenes: Scenes,
    seed: int,
    stream: Stream,
    report: Sequence[int] = (),
    first: int = 0,
    bound: bool = False,
) -> Iterator[Arrays]:
    """The results of each batch, from the episode `first` on; with `bound`, the Cramér–Rao bound too."""
    method.eval()
    for start in range(first, len(scenes), method.episodes_at_once):
        numbers = range(start, min(start + method.episodes_at_once, len(scenes)))
        outcome = play_numbered(method, world, scenes, seed, stream, numbers, report)
        arrays = _arrays(outcome)
        if bound:
            truth, frames = scenes[start : numbers.stop], list(outcome.estimates)
            arrays |= cramer_rao(method.briefing, truth, outcome.observations, frames)
        yield arrays


def join(batches: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def evaluation_cube(
    method: Method, scenes: Scenes, results: Arrays, report: Sequence[int] = ()
) -> xr.Dataset:
    """`results` beside the truth and the blind guess."""
    blind, frames = method.briefing.blind, method.briefing.pilots.frames
    length, angle = {"units": "wavelength"}, {"units": "rad"}
    cube = xr.Dataset(
        {
            "true_position": (("episode", "axis"), scenes.pose[:, :2], length),
            "true_orientation": ("episode", scenes.pose[:, 2], angle),
            "true_scatterers": (("episode", "scatterer", "axis"), scenes.scatterers, length),
            "blind_position": ("axis", blind.position, length),
            "blind_scatterers": (("scatterer", "axis"), blind.scatterers, length),
        },
        coords={
            "episode": np.arange(len(scenes)),
            "frames": sorted({*report, frames}),
            "frame": np.arange(1, frames + 1),
            "scatterer": np.arange(scenes.scatterers.shape[1]),
            "axis": ["x", "y"],
        },
    )
    for name, values in results.items():
        dims, units = LAYOUT.get(name, (("frames",), "1"))
        cube[name] = (("episode", *dims), values, {"units": units})
    return cube
