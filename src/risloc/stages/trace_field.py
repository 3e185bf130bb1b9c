"""The field that the learned design puts in the room.

By reciprocity, the BS hears a point as strongly as its beam would light that point.
"""

import numpy as np
import torch

from risloc.physics.field import field_power, pixel_edges
from risloc.stages.briefing import ready_method
from risloc.stages.task import Task
from risloc.stages.trace import backdrop, first_episode

PIXEL = 0.125  # [λ]


def run(task: Task) -> None:
    method = ready_method(task, tabulate=False)
    channel, last = method.briefing.channel, method.briefing.pilots.frames
    scene, outcome = first_episode(task, method)
    frames = sorted({1, max(1, last // 3), max(1, 2 * last // 3), last})
    edges = pixel_edges(method.briefing.room.floor.interior.bounds, PIXEL)
    cube = backdrop(method, scene, edges, frames)

    mobile = channel.mobile(scene.pose, scene.scatterers)[0]
    actions = [outcome.observations[frame - 1].action for frame in frames]
    states, beams = (
        torch.cat([getattr(action, part) for action in actions])
        for part in ("ris_state", "bs_beam")
    )
    power = field_power(channel, mobile, states, beams, cube.x.values, cube.y.values)
    received = outcome.noiseless[0].abs().square().numpy(force=True)[np.array(frames) - 1]
    field_db = np.round(40 * np.log10(power / power.mean())) / 4  # in steps that compress well
    decibels = {"units": "dB"}
    task.write_cube(
        cube.assign(
            field_db=(("frame", "x", "y"), field_db, decibels),
            received_db=("frame", 10 * np.log10(received), decibels),
        )
    )
