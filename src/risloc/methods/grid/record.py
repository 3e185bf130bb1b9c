"""One episode's designs and measurements so far, with the field maps that the grids read."""

import torch
from torch import Tensor

from risloc.episode.method import Observation
from risloc.methods.grid.frames import PILOT, SENSING, Frames, solve_frames
from risloc.methods.grid.scatterers import ScattererGrid
from risloc.physics.channel import Channel


class Record:
    """Its buffers are made once, and serve every episode.

    Attributes:
        signals: [frame, y and then each sensor].
        sensing_fields: of the sensing beam and of each sensor, [node, frame, source].
    """

    frames: Frames
    signals: Tensor

    def __init__(self, channel: Channel, grid: ScattererGrid, n_frames: int) -> None:
        self.channel, self.grid = channel, grid
        rows, n_sensors = channel.rows, len(channel.layout.sensors)
        ports = slice(channel.layout.n_ports)
        self.ports = (
            rows.table[:, ports].contiguous() if rows.tabulated else rows.direct(rows.nodes, ports)
        )
        self._pilot_field = self.ports.new_zeros(n_frames, len(self.ports))
        self.sensing_fields = self.ports.new_zeros(len(self.ports), n_frames, 1 + n_sensors)
        self._bank = self.ports.new_zeros(n_sensors, n_frames, len(grid.sites))
        self.count = 0

    def clear(self) -> None:
        self.count = 0

    def add(self, observation: Observation) -> None:
        """`observation` holds one episode."""
        new = solve_frames(self.channel, observation.action, observation.sensing_beam)
        signals = torch.cat([observation.y[:, None], observation.y_s], dim=1)
        self.frames = self.frames + new if self.count else new
        self.signals = torch.cat([self.signals, signals]) if self.count else signals
        fields = self.ports @ new.drive[0]
        self._pilot_field[self.count] = fields[:, PILOT]
        self.sensing_fields[:, self.count] = fields[:, SENSING:]
        self._bank[:, self.count] = self.grid.site_signatures(fields[:, SENSING:].contiguous()).T
        self.count += 1

    @property
    def y(self) -> Tensor:
        return self.signals[:, 0].contiguous()

    @property
    def pilot_field(self) -> Tensor:
        """The BS beam's field in the empty room, [node, frame]."""
        return self._pilot_field[: self.count].T

    @property
    def bank(self) -> Tensor:
        """The signature of an SO at each site, [sensor, frame, site]."""
        return self._bank[:, : self.count]
