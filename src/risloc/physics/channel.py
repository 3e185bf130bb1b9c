"""The fast channel: batched over scenes, differentiable in the RIS state and both beams."""

from dataclasses import dataclass

import torch
from torch import Tensor

from risloc.physics.dipoles import Layout, Real
from risloc.physics.reduction import Reduction
from risloc.physics.rows import Rows
from risloc.physics.termination import terminate

TOLERANCE = 5e-5
VECTOR = 8  # complex64 values in the widest CPU register

Points = Tensor | Real


@dataclass(frozen=True)
class Links:
    """A batch of scenes, ready for any number of frames.

    Attributes:
        scattering: 2jb·W⁻¹ over the ports and the UE's antennas, less 1 on the tunable ports'
            diagonal: [scene, port, port]. Dead ports at the end round the size up to whole vectors.
    """

    layout: Layout
    scattering: Tensor
    tolerance: float = TOLERANCE

    def solve(self, ris_state: Tensor, drive: Tensor) -> Tensor:
        return terminate(self.scattering, ris_state, drive, self.tolerance)

    def measure(
        self, ris_state: Tensor, bs_beam: Tensor, ue_beam: Tensor, sensing_beam: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The noiseless y [scene] of Eq. 5 and y_s [scene, sensor] of Eq. 6.

        Args:
            ris_state: [scene, tunable element].
            bs_beam, sensing_beam: [scene, BS antenna].
            ue_beam: [scene, UE antenna].
        """
        layout = self.layout
        n_sensors, n_ue = len(layout.sensors), len(layout.ue_shape)
        first_ue = n_sensors + len(layout.bs)
        padding = (n_sensors, self.scattering.shape[1] - layout.n_ports)
        drive = torch.nn.functional.pad(torch.stack([bs_beam, sensing_beam], 1), padding)
        waves = self.solve(ris_state, drive)
        reference = 2j * layout.ris_damping
        at_ue = waves[:, 0, first_ue : first_ue + n_ue]
        y = (at_ue * ue_beam).sum(-1) * (layout.antenna_load / reference)  # Eq. 2
        return y, waves[:, 1, :n_sensors] * (layout.sensor_load / reference)


class Channel:
    """One scenario's channel on one device.

    `tabulate` spends a second or two on a table that makes each scene several times cheaper. It
    pays from about a thousand scenes on.
    """

    def __init__(
        self,
        layout: Layout,
        reduction: Reduction,
        device: torch.device | str = "cpu",
        tabulate: bool = True,
    ) -> None:
        self.layout, self.reduction = layout, reduction
        self.device = torch.device(device)
        self.rows = Rows(layout, reduction, self.device, tabulate)
        self.ue_shape = torch.tensor(layout.ue_shape, device=self.device)
        self.scatterer_shape = torch.tensor(layout.scatterer_shape, device=self.device)
        self.reference_load = 2j * layout.ris_damping
        self.port_inverse = self.tensor(reduction.port_inverse)
        n_ue = len(layout.ue_shape)
        added = n_ue + -(layout.n_ports + n_ue) % VECTOR
        self.empty_room = torch.nn.functional.pad(
            self.reference_load * self.port_inverse, (0, added, 0, added)
        )
        self.empty_room.diagonal()[: len(layout.tunable)] -= 1

    def tensor(self, values: object) -> Tensor:
        """`values` as complex64 on this channel's device."""
        return torch.as_tensor(values, dtype=torch.complex64, device=self.device)

    def points(self, values: Points) -> Tensor:
        """`values` as float64 on this channel's device."""
        return torch.as_tensor(values, dtype=torch.float64, device=self.device)

    def antennas(self, pose: Tensor) -> Tensor:
        """The UE's antennas [..., antenna, 2] for poses [..., (x, y, orientation)]."""
        cos, sin = pose[..., 2, None].cos(), pose[..., 2, None].sin()
        along, across = self.ue_shape.to(pose.dtype).T
        turned = torch.stack([along * cos - across * sin, along * sin + across * cos], dim=-1)
        return pose[..., None, :2] + turned

    def mobile(self, pose: Points, scatterers: Points) -> Tensor:
        """All mobile dipoles [scene, dipole, 2], of poses [scene, 3] and centres [scene, SO, 2]."""
        clusters = self.points(scatterers)[:, :, None] + self.scatterer_shape
        return torch.cat([self.antennas(self.points(pose)), clusters.flatten(1, 2)], dim=1)

    def free_space(self, mobile: Tensor) -> Tensor:
        """W over the mobile dipoles alone, [scene, dipole, dipole]."""
        matrix = self.rows.green(mobile, mobile)
        matrix.diagonal(dim1=1, dim2=2)[:] = self.tensor(self.layout.mobile_load(mobile.shape[1]))
        return matrix

    def couple(self, mobile: Tensor) -> tuple[Tensor, Tensor]:
        """F[:, ports] as [scene, dipole, port], and F·Gᵀ as [scene, dipole, dipole]."""
        rows = self.rows(mobile)
        echo = rows[..., self.layout.n_ports :]
        return rows[..., : self.layout.n_ports], echo @ echo.mT

    def links(self, pose: Points, scatterers: Points, tolerance: float = TOLERANCE) -> Links:
        """Places poses [scene, 3] and SO centres [scene, SO, 2] in the room (Woodbury)."""
        mobile = self.mobile(pose, scatterers)
        ports, echo = self.couple(mobile)
        inverse = torch.linalg.inv(self.free_space(mobile) - echo)
        pick_ue = ports.new_zeros(mobile.shape[1], len(self.empty_room) - self.layout.n_ports)
        pick_ue.diagonal()[: len(self.ue_shape)] = -1
        outward = torch.cat([ports, pick_ue.expand(len(mobile), -1, -1)], dim=2)
        scattering = torch.baddbmm(
            self.empty_room, outward.mT, inverse @ outward, alpha=self.reference_load
        )
        return Links(self.layout, scattering, tolerance)
