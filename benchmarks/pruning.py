"""How often bcrlb's pruned search ends where the exhaustive one does, at the reference point.

    python benchmarks/pruning.py [EPISODES]

Both make the last update of the same validation episode from the same belief.
"""

import sys

import numpy as np
import torch

from risloc import Lab
from risloc.episode.loop import play_numbered
from risloc.scenario.scenes import Stream

FIRST = 256  # the scenes before it serve the calibration and development

torch.set_num_threads(1)
lab = Lab()
method, episodes = lab.method("bcrlb"), int(sys.argv[1]) if sys.argv[1:] else 100
scenes, full_update = lab.scenes(FIRST + episodes, Stream.VALIDATION), method.full_update
gaps = []


def both_ways():  # noqa: ANN201
    pruned = full_update()
    if method.record.count == lab.settings.pilots.frames:
        method.prune = False
        exhaustive = full_update()
        method.prune = True
        poses = method.grid.nearest(torch.stack([pruned.pose, exhaustive.pose]))
        gaps.append(method.exact_scores(poses, exhaustive.scatterers).diff().item())
    return pruned


method.full_update = both_ways
for number in range(FIRST, FIRST + episodes):
    play_numbered(method, lab.channel, scenes, 0, Stream.VALIDATION, range(number, number + 1))
    print(f"{np.sum(np.array(gaps) < 1)} of {len(gaps)} within one nat", flush=True)
