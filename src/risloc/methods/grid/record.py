"""One episode's designs and measurements so far, with the field maps that the grids read."""

import torch
from torch import Tensor

from risloc.episode.method import Observation
from risloc.methods.grid.scatterers import ScattererGrid
from risloc.physics.channel import Channel
from risloc.physics.frames import PILOT, SENSING, Frames, solve_frames

FRAMES_AT_ONCE = 3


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
        self._mixed = torch.zeros_like(self._bank).flatten(0, 1)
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
        """A product for several frames costs little more than for one. Its shape is always the
        same, so a frame's numbers don't depend on when they are asked for.
        """
        while self._sensed < self.count:
            first = self._sensed - self._sensed % FRAMES_AT_ONCE
            drive = self.frames.drive[first : first + FRAMES_AT_ONCE, :, SENSING:].transpose(0, 1)
            known = drive.shape[1]
            drive = torch.nn.functional.pad(drive, (0, 0, 0, FRAMES_AT_ONCE - known))
            fields = (self.ports @ drive.flatten(1)).unflatten(1, drive.shape[1:])
            for frame in range(self._sensed, first + known):
                self._sensing_fields[frame] = fields[:, frame - first]
                self._bank[:, frame] = self.grid.site_signatures(self._sensing_fields[frame]).T
            self._sensed = first + known

    @property
    def sensing_fields(self) -> Tensor:
        """Of the sensing beam and of each sensor, [frame, node, source]."""
        self._sense()
        return self._sensing_fields[: self.count]

    def bank(self, mixing: Tensor) -> Tensor:
        """The signature of an SO at each site, [sensor·frame, site], after `mixing` [sensor, frame,
        frame] from the left. The next call overwrites it.
        """
        self._sense()
        mixed = self._mixed[: len(mixing) * self.count]
        for matrix, bank, out in zip(mixing, self._bank, mixed.split(self.count), strict=True):
            torch.mm(matrix, bank[: self.count], out=out)
        return mixed
