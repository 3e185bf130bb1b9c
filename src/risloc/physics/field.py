"""The field in the room, for pictures."""

import torch
from torch import Tensor

from risloc.physics.channel import Channel
from risloc.physics.dense import scene_moments
from risloc.physics.dipoles import Real

POINTS_AT_ONCE = 256


def field_power(
    channel: Channel, mobile: Tensor, ris_state: Tensor, bs_beam: Tensor, x: Real, y: Real
) -> Real:
    """|E|² [x, y] of the BS's beam, in the scene whose dipoles are `mobile` [dipole, 2]."""
    by_antenna = scene_moments(
        channel.layout, mobile.numpy(force=True), ris_state.numpy(force=True)
    )
    moments = channel.tensor(by_antenna) @ bs_beam
    sources = torch.cat([channel.rows.sources, mobile])
    points = torch.cartesian_prod(channel.points(x.copy()), channel.points(y.copy()))
    field = [channel.rows.green(some, sources) @ moments for some in points.split(POINTS_AT_ONCE)]
    return torch.cat(field).abs().square().view(len(x), len(y)).numpy(force=True)
