"""The empty room under known designs. Many hypotheses share each design, so it is solved once."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor

from risloc.physics.channel import Channel

PILOT, SENSING, FIRST_SENSOR = 0, 1, 2  # the static sources: ω_BS, s_t, then each sensor


@dataclass(frozen=True)
class Frames:
    """Each tensor has the frame first.

    Attributes:
        response: the RIS's part in the static inverse, which is Y + Y[:, RIS]·response·Y[RIS, :].
        drive: [frame, port, source]. A source's field at r is P(r)·drive.
        empty_y_s: y_s with no UE and no SO, [frame, sensor].
    """

    bs_beam: Tensor
    ue_beam: Tensor
    sensing_beam: Tensor
    response: Tensor
    drive: Tensor
    empty_y_s: Tensor

    def __len__(self) -> int:
        return len(self.drive)

    def __add__(self, later: "Frames") -> "Frames":
        names = [field.name for field in fields(self)]
        return Frames(*(torch.cat([getattr(self, name), getattr(later, name)]) for name in names))


def solve_frames(
    channel: Channel, ris_state: Tensor, bs_beam: Tensor, ue_beam: Tensor, sensing_beam: Tensor
) -> Frames:
    """Each part of the design holds one row a frame. Differentiable in all."""
    layout, inverse = channel.layout, channel.port_inverse
    n, n_sensors = len(layout.tunable), len(layout.sensors)
    system = torch.diag_embed(1 / ris_state) - channel.empty_room[:n, :n]
    response = channel.reference_load * torch.linalg.inv(system)

    sources = inverse.new_zeros(len(response), layout.n_ports - n, FIRST_SENSOR + n_sensors)
    sources[:, n_sensors:, PILOT] = bs_beam
    sources[:, n_sensors:, SENSING] = sensing_beam
    sources[:, :n_sensors, FIRST_SENSOR:].diagonal(dim1=1, dim2=2).fill_(1)
    drive = torch.cat([response @ (inverse[:n, n:] @ sources), sources], dim=1)
    empty_y_s = layout.sensor_load * drive[..., SENSING] @ inverse[:, n : n + n_sensors]
    return Frames(bs_beam, ue_beam, sensing_beam, response, drive, empty_y_s)
