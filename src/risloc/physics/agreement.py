"""How far the fast channel lies from the dense reference."""

import numpy as np

from risloc.physics.channel import Channel
from risloc.physics.dense import scene_channels
from risloc.physics.dipoles import Real


def relative_error(
    channel: Channel, pose: Real, scatterers: Real, rng: np.random.Generator
) -> float:
    """The worst error of y or y_s over the scenes, each under a random state and random beams.

    y_s is held against its own norm. y is held against its RMS over beams, ‖H‖, since a beam may
    happen to null it.
    """
    layout = channel.layout
    design = [
        np.exp(2j * np.pi * rng.random((len(pose), len(group))))
        for group in (layout.tunable, layout.bs, layout.ue_shape, layout.bs)
    ]
    fast = channel.links(pose, scatterers).measure(*map(channel.tensor, design))
    y, y_s = (signal.numpy(force=True) for signal in fast)
    errors = []
    for i, mobile in enumerate(channel.mobile(pose, scatterers).numpy(force=True)):
        ris_state, bs_beam, ue_beam, sensing_beam = (part[i] for part in design)
        to_ue, to_sensors = scene_channels(layout, mobile, ris_state)
        errors.append(abs(y[i] - ue_beam @ to_ue @ bs_beam) / np.linalg.norm(to_ue))
        sensed = to_sensors @ sensing_beam
        errors.append(np.linalg.norm(y_s[i] - sensed) / np.linalg.norm(sensed))
    return float(np.max(errors))
