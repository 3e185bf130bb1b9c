"""A room with the objects that are known so far, and what one more would add to y and y_s."""

from dataclasses import dataclass

import torch
from torch import Tensor

from risloc.physics.frames import FIRST_SENSOR, PILOT, SENSING, Frames
from risloc.physics.hypotheses import Hypotheses

FROM_UE = -1  # the last source


@dataclass(frozen=True)
class Candidates:
    """Places for one more object, with all that no design changes.

    Attributes:
        coupling: to the ports, then to the known dipoles, [candidate, dipole, ·].
        inverse: of the object's own block of W, with the room's echo, [candidate, dipole, dipole].
    """

    is_ue: bool
    coupling: Tensor
    inverse: Tensor


def place(known: Hypotheses, parameters: Tensor) -> Candidates:
    """UEs at poses [candidate, 3], or SOs at centres [candidate, 2], beside the scene `known`."""
    channel, is_ue = known.channel, parameters.shape[1] == 3
    layout = channel.layout
    points = (
        channel.antennas(parameters) if is_ue else parameters[:, None] + channel.scatterer_shape
    )
    rows = channel.rows(points)
    ports, echo = rows[..., : layout.n_ports], rows[..., layout.n_ports :]
    own = channel.rows.green(points, points)
    own.diagonal(dim1=1, dim2=2).fill_(layout.antenna_load if is_ue else layout.wall_load)
    to_known = channel.rows.green(points, known.mobile) - echo @ known.echo[0].T
    return Candidates(
        is_ue, torch.cat([ports, to_known], dim=2), torch.linalg.inv(own - echo @ echo.mT)
    )


class Backdrop:
    """The one scene of `known` under `frames`. Differentiable in the designs.

    A candidate's signals leave out only its own echo by way of the RIS or a known object.

    Attributes:
        signals: of the known objects, [frame, y and then each sensor].
        strengths: [port and then known dipole, frame, source]. A point's coupling times these is
            each source's field there.
    """

    def __init__(self, known: Hypotheses, frames: Frames) -> None:
        self.known, self.frames = known, frames
        through_ris, field, moments = known.solve(frames)
        self.signals = known.received(frames, field, moments)[0]
        returned = through_ris[:, 0].mT @ moments[:, 0]
        untunable = frames.drive.shape[1] - known.n_tunable
        pad = torch.nn.functional.pad
        drive = pad(frames.drive, (0, 1)) - pad(returned, (0, 0, 0, untunable))
        self.strengths = torch.cat([drive, moments[:, 0]], dim=1).transpose(0, 1).contiguous()

    def added(self, candidates: Candidates) -> Tensor:
        """What each candidate adds, [candidate, frame, y and then each sensor]."""
        layout = self.known.channel.layout
        fields = (candidates.coupling @ self.strengths.flatten(1)).unflatten(
            2, (len(self.frames), -1)
        )
        lit = candidates.inverse @ fields[..., : SENSING + 1].flatten(2)
        lit = lit.unflatten(2, (-1, SENSING + 1))
        if candidates.is_ue:
            y = -(self.frames.ue_beam.T * lit[..., PILOT]).sum(dim=1)
        else:
            y = (fields[..., FROM_UE] * lit[..., PILOT]).sum(dim=1)
        y_s = (fields[..., FIRST_SENSOR:FROM_UE] * lit[..., SENSING, None]).sum(dim=1)
        return torch.cat([layout.antenna_load * y[..., None], layout.sensor_load * y_s], dim=2)

    def pilot_field(self, node_ports: Tensor) -> Tensor:
        """The BS beam's field [node, frame] on the lattice, with what the known SOs radiate.

        A room that is too large for a table of rows leaves out their echo.
        """
        known, rows = self.known, self.known.channel.rows
        n_ports, strengths = node_ports.shape[1], self.strengths[..., PILOT].contiguous()
        coupling = rows.green(rows.nodes, known.mobile[0, known.n_ue :])
        if rows.tabulated:
            coupling.addmm_(rows.table[:, n_ports:], known.echo[0, known.n_ue :].T, alpha=-1)
        return (node_ports @ strengths[:n_ports]).addmm_(
            coupling, strengths[n_ports + known.n_ue :]
        )
