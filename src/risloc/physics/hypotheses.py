"""The exact signals of hypothetical scenes under known designs, and their derivatives."""

from functools import cached_property

import torch
from torch import Tensor

from risloc.physics.channel import Channel
from risloc.physics.frames import FIRST_SENSOR, PILOT, SENSING, Frames

STEP = 0.005  # [λ], of the central differences of the couplings; they are then good to 3e-4
ABSENT = 1e9  # the load of a dipole that isn't there
POSE = 3  # parameters


class Hypotheses:
    """Scenes θ = (pose, SO centres) of Eq. 22.

    Args:
        pose: float64, [hypothesis, 3].
        scatterers: float64, [hypothesis, SO, 2].
        present: which SOs exist, [hypothesis, SO]; all, by default.
        with_ue: False leaves the UE out.
    """

    def __init__(
        self,
        channel: Channel,
        pose: Tensor,
        scatterers: Tensor,
        present: Tensor | None = None,
        with_ue: bool = True,
    ) -> None:
        self.channel, self.pose, self.scatterers = channel, pose, scatterers
        self.n_ue, self.n_tunable = len(channel.ue_shape), len(channel.layout.tunable)
        self.mobile = channel.mobile(pose, scatterers)
        n_ports = channel.layout.n_ports
        rows = channel.rows(self.mobile)
        self.ports, self.echo = rows[..., :n_ports].contiguous(), rows[..., n_ports:]
        self.system = channel.free_space(self.mobile) - self.echo @ self.echo.mT
        if present is not None:
            gone = ~present.repeat_interleave(len(channel.scatterer_shape), dim=1)
            self.system.diagonal(dim1=1, dim2=2)[:, self.n_ue :] += ABSENT * gone
        if not with_ue:
            self.system.diagonal(dim1=1, dim2=2)[:, : self.n_ue] += ABSENT

    @cached_property
    def _slopes(self) -> tuple[Tensor, Tensor]:
        """How `ports` and `system` change as a row's dipole moves: [hypothesis, dipole·axis, ·]."""
        channel, n_ports = self.channel, self.channel.layout.n_ports
        step = STEP * torch.eye(2, dtype=torch.float64, device=channel.device)
        ahead, behind = ((self.mobile[:, :, None] + s).flatten(1, 2) for s in (step, -step))
        rows = (channel.rows(ahead) - channel.rows(behind)) / (2 * STEP)
        green = channel.rows.green
        direct = (green(ahead, self.mobile) - green(behind, self.mobile)) / (2 * STEP)
        return rows[..., :n_ports].contiguous(), direct - rows[..., n_ports:] @ self.echo.mT

    def solve(self, frames: Frames) -> tuple[Tensor, Tensor, Tensor]:
        """What the RIS returns to each dipole, each source's field there, and the dipoles' moments.

        Each is [frame, hypothesis, dipole, ·]. The UE's beam is one more source, the last.
        """
        tunable = self.ports[..., : self.n_tunable]
        through_ris = (tunable.flatten(0, 1) @ frames.response).unflatten(1, tunable.shape[:2])
        system = self.system - torch.einsum("thir,hjr->thij", through_ris, tunable)
        field = (self.ports.flatten(0, 1) @ frames.drive).unflatten(1, tunable.shape[:2])
        from_ue = torch.zeros_like(field[..., :1])
        from_ue[:, :, : self.n_ue, 0] = frames.ue_beam[:, None]
        return through_ris, field, torch.linalg.inv(system) @ torch.cat([-field, from_ue], dim=3)

    def received(self, frames: Frames, field: Tensor, moments: Tensor) -> Tensor:
        layout = self.channel.layout
        y = (moments[:, :, : self.n_ue, PILOT] * frames.ue_beam[:, None]).sum(dim=2, keepdim=True)
        scattered = (field[..., FIRST_SENSOR:] * moments[..., SENSING, None]).sum(dim=2)
        y_s = frames.empty_y_s[:, None] - layout.sensor_load * scattered
        return torch.cat([layout.antenna_load * y, y_s], dim=2).transpose(0, 1)

    def signals(self, frames: Frames) -> Tensor:
        """The mean μ, [hypothesis, frame, y and then each sensor]."""
        return self.received(frames, *self.solve(frames)[1:])

    def linearise(self, frames: Frames) -> tuple[Tensor, Tensor]:
        """μ, and ∂μ/∂θ as [hypothesis, frame, signal, parameter].

        ∂μ = −(adjoint moments)ᵀ·∂W·(forward moments), and only the mobile dipoles' rows and columns
        of W move. Each dipole thus adds its moment in one solution times the other's field gradient.
        """
        layout, (ports, system) = self.channel.layout, self._slopes
        through_ris, field, moments = self.solve(frames)
        drive = torch.nn.functional.pad(frames.drive, (0, 1))
        gradient = (
            (ports.flatten(0, 1) @ drive).unflatten(1, ports.shape[:2])
            + torch.einsum("hij,thje->thie", system, moments)
            - torch.einsum("hir,thre->thie", ports[..., : self.n_tunable], through_ris.mT @ moments)
        ).unflatten(2, (-1, 2))
        moment = moments[:, :, :, None]

        def pair(forward: slice, adjoint: slice) -> Tensor:
            return (
                moment[..., adjoint] * gradient[..., forward]
                + moment[..., forward] * gradient[..., adjoint]
            )

        of_y = -layout.antenna_load * pair(slice(PILOT, PILOT + 1), slice(-1, None))
        of_y_s = -layout.sensor_load * pair(slice(SENSING, SENSING + 1), slice(FIRST_SENSOR, -1))
        by_dipole = torch.cat([of_y, of_y_s], dim=4).flatten(2, 3)
        jacobian = torch.einsum("thde,hdp->htep", by_dipole, self._motion)
        return self.received(frames, field, moments), jacobian

    @cached_property
    def _motion(self) -> Tensor:
        """∂(dipole coordinates)/∂θ, [hypothesis, dipole·axis, parameter]."""
        count, n_dipoles, _ = self.mobile.shape
        n_scatterers, size = self.scatterers.shape[1], len(self.channel.scatterer_shape)
        motion = self.mobile.new_zeros(count, n_dipoles, 2, POSE + 2 * n_scatterers)
        shift = torch.eye(2, device=motion.device)
        arm = self.mobile[:, : self.n_ue] - self.pose[:, None, :2]
        motion[:, : self.n_ue, :, :2] = shift
        motion[:, : self.n_ue, :, 2] = torch.stack([-arm[..., 1], arm[..., 0]], dim=2)
        for i in range(n_scatterers):
            first = self.n_ue + size * i
            motion[:, first : first + size, :, POSE + 2 * i : POSE + 2 * i + 2] = shift
        return self.channel.tensor(motion.flatten(1, 2))
