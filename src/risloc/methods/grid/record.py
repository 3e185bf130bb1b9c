"""One episode's designs and measurements so far, with the field maps that the grids read."""

import torch
from torch import Tensor

from risloc.episode.method import Observation
from risloc.methods.grid.scatterers import ScattererGrid
from risloc.physics.channel import Channel
from risloc.physics.frames import PILOT, SENSING, Frames, solve_frames


class Record:
    """A frame's maps are computed when first read. Their buffers serve every episode.

    Attributes:
        signals: [frame, y and then each sensor].
        ports: P(r) at the lattice's nodes, [node, port].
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
        self._sensing_fields = self.ports.new_zeros(n_frames, len(self.ports), 1 + n_sensors)
        self._bank = self.ports.new_zeros(n_sensors, n_frames, len(grid.sites))
        self.clear()

    def clear(self) -> None:
        self.count = self._piloted = self._sensed = 0

    def add(self, observation: Observation) -> None:
        """`observation` holds one episode."""
        new = solve_frames(self.channel, *observation.design)
        signals = torch.cat([observation.y[:, None], observation.y_s], dim=1)
        self.frames = self.frames + new if self.count else new
        self.signals = torch.cat([self.signals, signals]) if self.count else signals
        self.count += 1

    @property
    def y(self) -> Tensor:
        return self.signals[:, 0].contiguous()

    @property
    def pilot_field(self) -> Tensor:
        """The BS beam's field in the empty room, [node, frame]."""
        for frame in range(self._piloted, self.count):
            drive = self.frames.drive[frame, :, PILOT].contiguous()
            torch.mv(self.ports, drive, out=self._pilot_field[frame])
        self._piloted = self.count
        return self._pilot_field[: self.count].T

    def _sense(self) -> None:
        for frame in range(self._sensed, self.count):
            fields = self._sensing_fields[frame]
            torch.mm(self.ports, self.frames.drive[frame, :, SENSING:], out=fields)
            self._bank[:, frame] = self.grid.site_signatures(fields).T
        self._sensed = self.count

    @property
    def sensing_fields(self) -> Tensor:
        """Of the sensing beam and of each sensor, [frame, node, source]."""
        self._sense()
        return self._sensing_fields[: self.count]

    @property
    def bank(self) -> Tensor:
        """The signature of an SO at each site, [sensor, frame, site]."""
        self._sense()
        return self._bank[:, : self.count]
