"""The BCRLB baseline's posterior of the position from y, over the whole grid."""

import numpy as np
import torch

from risloc.methods.bcrlb import Bcrlb
from risloc.physics.field import pixel_edges
from risloc.stages.briefing import ready_method
from risloc.stages.task import Task
from risloc.stages.trace import backdrop, first_episode

PIXEL = 0.6  # [λ]
EARLY_FRAMES = (2, 4, 7)


def run(task: Task) -> None:
    method = ready_method(task)
    assert isinstance(method, Bcrlb)
    scene, outcome = first_episode(task, method)
    last, edges = (
        len(outcome.observations),
        pixel_edges(method.briefing.room.floor.interior.bounds, PIXEL),
    )
    frames = [*(frame for frame in EARLY_FRAMES if frame < last), last]
    grid, record = method.grid, method.record
    centres = grid.poses(grid.around(grid.blocks, 0 * grid.members[:1])[0][:, 0]).numpy(force=True)

    record.clear()
    maps = []
    for observation in outcome.observations:
        record.add(observation)
        if record.count in frames:
            scores = method.screen.exhaustive(record.pilot_field, record.frames, record.y)
            by_block = torch.logsumexp(scores.log_weight, dim=1).double().softmax(dim=0)
            maps.append(
                np.histogramdd(centres[:, :2], edges, weights=by_block.numpy(force=True))[0]
            )
    posterior = (("frame", "x", "y"), np.array(maps), {"units": "1"})
    task.write_cube(backdrop(method, scene, edges, frames).assign(posterior=posterior))
