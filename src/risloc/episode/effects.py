"""What a room's channel is made of, under random scenes and designs."""

from dataclasses import dataclass

import numpy as np
import shapely
import torch

from risloc.config.settings import PilotSettings
from risloc.episode.protocol import project
from risloc.physics.channel import Channel
from risloc.scenario.room import Room
from risloc.scenario.scenes import Scenes, draw_phases

FRAMES = 8


@dataclass(frozen=True)
class Effects:
    """Each but the first is a share of the mean power of y.

    Attributes:
        line_of_sight: the share of UEs whose centre sees the BS's.
        direct: the free-space path, for those UEs.
        ris, scatterers: what y varies by with the RIS state, and differs by from a room without SOs.
    """

    line_of_sight: float
    direct: float
    ris: float
    scatterers: float


def measure_effects(
    room: Room, channel: Channel, pilots: PilotSettings, scenes: Scenes, rng: np.random.Generator
) -> Effects:
    layout, floor = room.layout, room.floor
    ends = np.broadcast_arrays(floor.bs_centre, scenes.pose[:, :2])
    blocked = shapely.intersects(
        shapely.linestrings(np.stack(ends, axis=1)), shapely.multilinestrings(floor.walls)
    )
    full, empty = (
        channel.links(scenes.pose, s) for s in (scenes.scatterers, scenes.scatterers[:, :0])
    )

    bs = channel.points(layout.bs).expand(len(scenes), -1, -1)
    antennas = torch.cat([bs, channel.antennas(channel.points(scenes.pose))], dim=1)
    free = channel.rows.green(antennas, antennas)
    free.diagonal(dim1=1, dim2=2).fill_(layout.antenna_load)
    direct = layout.antenna_load * torch.linalg.inv(free)[:, len(layout.bs) :, : len(layout.bs)]

    powers = []
    for _ in range(FRAMES):
        first, second, bs_beam, ue_beam = (
            channel.tensor(draw_phases(rng, len(scenes), len(group)))
            for group in (layout.tunable, layout.tunable, layout.bs, layout.ue_shape)
        )
        y, retuned, bare = (
            links.measure(project(state, room, pilots), bs_beam, ue_beam, bs_beam)[0]
            for links, state in ((full, first), (full, second), (empty, first))
        )
        seen = channel.tensor(~blocked) * torch.einsum("su,sub,sb->s", ue_beam, direct, bs_beam)
        powers.append(
            torch.stack([y, seen, (y - retuned) / 2**0.5, y - bare]).abs().square().mean(dim=1)
        )
    total, *parts = torch.stack(powers).mean(dim=0).tolist()
    return Effects(1 - blocked.mean(), *(part / total for part in parts))
