"""The field in the room, for pictures."""

import numpy as np
import torch
from torch import Tensor

from risloc.physics.channel import Channel
from risloc.physics.dense import scene_moments
from risloc.physics.dipoles import Real

POINTS_AT_ONCE = 256


def pixel_edges(bounds: Real, size: float) -> list[Real]:
    """Along x and along y, of square pixels over the box (left, bottom, right, top)."""
    return [np.arange(a, b + size * 0.999, size) for a, b in np.reshape(bounds, (2, 2)).T]


def pixel_centres(edges: list[Real]) -> list[Real]:
    return [(edge[1:] + edge[:-1]) / 2 for edge in edges]


def field_power(
    channel: Channel, mobile: Tensor, ris_states: Tensor, bs_beams: Tensor, x: Real, y: Real
) -> Real:
    """|E|² [frame, x, y] of the BS's beam, in the scene whose dipoles are `mobile` [dipole, 2].

    `ris_states` and `bs_beams` are [frame, element].
    """
    by_antenna = [
        scene_moments(channel.layout, mobile.numpy(force=True), state)
        for state in ris_states.numpy(force=True)
    ]
    moments = torch.einsum("fdb,fb->df", channel.tensor(np.array(by_antenna)), bs_beams)
    sources = torch.cat([channel.rows.sources, mobile])
    points = torch.cartesian_prod(channel.points(x.copy()), channel.points(y.copy()))
    field = [channel.rows.green(some, sources) @ moments for some in points.split(POINTS_AT_ONCE)]
    return torch.cat(field).abs().square().T.unflatten(1, (len(x), len(y))).numpy(force=True)
