"""The grid of UE poses, and the pilots that each one predicts from a map of the field.

By reciprocity a pose predicts −(1/α)·ω_UEᵀ·W_UE⁻¹·E from the BS beam's field E at its antennas. That
leaves out what the UE scatters back to the room, so it serves to screen poses, not to decide.
"""

from collections.abc import Callable

import numpy as np
import shapely
import torch
from torch import Tensor

from risloc.methods.grid.clutter import phase_free_misfit
from risloc.physics.channel import Channel
from risloc.physics.frames import Frames
from risloc.physics.lattice import SPACING, Stencil, take_rows, weighted_rows

BLOCK_SIZE = 0.3  # [λ]; a block's centre stands for its poses in the coarse search
BLOCK_TURNS = 32  # blocks in a full turn
BITS = 5  # antennas are placed to 2⁻⁵ of a lattice step
POSES_AT_ONCE = 4096


class Cells:
    """Square cells over the room, with the mask of those whose centres lie in `region`."""

    def __init__(
        self, room: shapely.Geometry, region: shapely.Geometry, size: float, device: torch.device
    ) -> None:
        low, high = np.reshape(room.bounds, (2, 2))
        x, y = (
            a + size * (np.arange(np.ceil((b - a) / size - 1e-9)) + 0.5)
            for a, b in zip(low, high, strict=True)
        )
        self.size = size
        self.x, self.y = torch.tensor(x, device=device), torch.tensor(y, device=device)
        self.allowed = torch.tensor(shapely.contains_xy(region, x[:, None], y), device=device)

    def centres(self, index: Tensor) -> Tensor:
        """[..., 2] of indices [..., (i, j, …)]."""
        return torch.stack([self.x[index[..., 0]], self.y[index[..., 1]]], dim=-1)

    def nearest(self, points: Tensor) -> Tensor:
        return ((points - torch.stack([self.x[0], self.y[0]])) / self.size).round().int()

    def hold(self, points: Tensor) -> Tensor:
        """Whether each of `points` [..., 2] lies in an allowed cell."""
        return self.clamp(self.nearest(points))[1]

    def clamp(self, index: Tensor) -> tuple[Tensor, Tensor]:
        """Indices [..., (i, j)] brought onto the grid, and whether each was an allowed cell."""
        x, y, allowed = self.clamp_axes(*index.unbind(dim=-1))
        return torch.stack([x, y], dim=-1), allowed

    def clamp_axes(self, i: Tensor, j: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, y = i.clamp(0, len(self.x) - 1), j.clamp(0, len(self.y) - 1)
        allowed = self.allowed.flatten().index_select(0, y.add(x, alpha=len(self.y)).flatten())
        return x, y, allowed.view(x.shape) & (x == i) & (y == j)


def neighbourhood(*reach: int, device: torch.device) -> Tensor:
    """All integer offsets [offset, axis] within ±reach on each axis."""
    return torch.cartesian_prod(*(torch.arange(-r, r + 1, device=device) for r in reach)).int()


class PoseGrid:
    """Poses as integer indices [..., (x cell, y cell, orientation bin)], tiled by blocks."""

    def __init__(self, channel: Channel, cells: Cells, orientations: int) -> None:
        self.channel, self.cells, self.orientations = channel, cells, orientations
        device = channel.device
        side, turn = (
            int((n + 1e-6 - 1) // 2) for n in (BLOCK_SIZE / cells.size, orientations / BLOCK_TURNS)
        )
        side, turn = max(side, 0), max(turn, 0)
        self.members = neighbourhood(side, side, turn, device=device)
        self.stride = torch.tensor([2 * side + 1, 2 * side + 1, 2 * turn + 1], device=device)
        used = torch.nn.functional.max_pool2d(
            cells.allowed[None].float(), 2 * side + 1, padding=side, ceil_mode=True
        )
        turns = (orientations - 1 + turn) // (2 * turn + 1) + 1
        self.used = used[0, :, :, None].bool().repeat(1, 1, turns)
        self.blocks = self.listed(self.used)

        self._tabulate_stencils(side, turn)
        own = channel.free_space(channel.ue_shape[None])[0]
        self.reception = -channel.layout.antenna_load * torch.linalg.inv(own)

    def _tabulate_stencils(self, side: int, turn: int) -> None:
        """A pose's taps and weights depend only on its orientation and its place between nodes."""
        channel, cells, device = self.channel, self.cells, self.channel.device
        stencil, scale, n_ue = (
            Stencil(channel.rows.lattice, 3, device),
            2**BITS,
            len(channel.ue_shape),
        )
        beyond = torch.arange(max(cells.allowed.shape) + side, device=device, dtype=torch.float64)
        x, y = (
            ((first + cells.size * beyond - origin) / SPACING - stencil.centre + 0.5)
            .mul(scale)
            .int()
            for first, origin in zip((cells.x[0], cells.y[0]), stencil.origin, strict=True)
        )
        (x_places, x_kind), (y_places, y_kind) = (
            (steps % scale).unique(return_inverse=True) for steps in (x, y)
        )
        bins = torch.zeros(self.orientations + turn, 3, dtype=torch.int32, device=device)
        bins[:, 2] = torch.arange(len(bins), device=device)
        # By cell: its node's first row of the maps, and its first row of `taps` and `weights`.
        self.first_row = ((x[:, None] // scale * stencil.stride + y // scale) * n_ue).flatten()
        self.first_kind = ((x_kind[:, None] * len(y_places) + y_kind) * len(bins)).int().flatten()
        self.width = len(y)

        centred = self.poses(bins) * torch.tensor([0, 0, 1], device=device)
        arms = (channel.antennas(centred) * scale / SPACING).round().int()
        steps = (torch.cartesian_prod(x_places, y_places)[:, None, None] + arms).flatten(0, 1)
        node = steps[..., 0] // scale * stencil.stride + steps[..., 1] // scale
        antenna = torch.arange(n_ue, device=device)[:, None]
        self.taps = ((node[..., None] + stencil.offsets) * n_ue + antenna).flatten(1).int()
        fractions = (torch.arange(scale, device=device) + 0.5) / scale - 0.5
        weights = stencil.weights(torch.cartesian_prod(fractions, fractions))
        self.weights = weights[steps[..., 0] % scale * scale + steps[..., 1] % scale].flatten(1)

    def poses(self, index: Tensor) -> Tensor:
        """Float64 [..., (x, y, orientation)]."""
        angle = (index[..., 2:] + 0.5).double() * (2 * np.pi / self.orientations)
        return torch.cat([self.cells.centres(index), angle], dim=-1)

    def nearest(self, pose: Tensor) -> Tensor:
        turn = (pose[..., 2:] * self.orientations / (2 * np.pi)).floor().int() % self.orientations
        return torch.cat([self.cells.nearest(pose[..., :2]), turn], dim=-1)

    def around(self, centres: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
        """The poses [centre, offset, 3] about `centres`, and whether each is allowed."""
        x, y, turn = (centres[:, axis, None] + offsets[:, axis].contiguous() for axis in range(3))
        x, y, allowed = self.cells.clamp_axes(x, y)
        return torch.stack([x, y, turn % self.orientations]).permute(1, 2, 0), allowed

    def mark(self, poses: Tensor, reach: int = 0) -> Tensor:
        """The mask of the blocks of `poses` [pose, 3], and of those within `reach` blocks."""
        width, depth, turns = self.used.shape
        offsets = neighbourhood(reach, reach, min(reach, 1), device=poses.device)
        x, y, turn = (
            ((poses[:, axis] + stride // 2).float() / stride).int() + offsets[:, axis, None]
            for axis, stride in enumerate(self.stride.tolist())
        )
        flat = (x.clamp_(0, width - 1) * depth + y.clamp_(0, depth - 1)) * turns + turn % turns
        marked = torch.zeros_like(self.used)
        marked.view(-1).index_fill_(0, flat.flatten().long(), True)
        return marked

    def listed(self, marked: Tensor) -> Tensor:
        """The centres [block, 3] of the marked blocks that hold an allowed pose."""
        axes = (marked & self.used).nonzero(as_tuple=True)
        index = torch.stack(
            [axis * stride for axis, stride in zip(axes, self.stride.tolist(), strict=True)], dim=1
        )
        return index.int()

    def predictor(
        self, field: Tensor, frames: Frames, whitener: Tensor
    ) -> Callable[[Tensor], Tensor]:
        """A function from poses [pose, 3] to their whitened pilots [pose, frame].

        `field` [node, frame] is mixed into one map for each antenna, so that a pose costs only a sum
        over its antennas' stencils.
        """
        mixing = (frames.ue_beam @ self.reception)[:, :, None] * whitener.T[:, None]
        maps = (field @ mixing.flatten(1)).view(-1, len(frames))

        def predict(index: Tensor) -> Tensor:
            cell = index[:, 1].add(index[:, 0], alpha=self.width)
            kind = self.first_kind.index_select(0, cell).add_(index[:, 2])
            rows = take_rows(self.taps, kind).add_(self.first_row.index_select(0, cell)[:, None])
            return weighted_rows(maps, rows, take_rows(self.weights, kind))

        return predict


def misfits(predict: Callable[[Tensor], Tensor], index: Tensor, white_y: Tensor) -> Tensor:
    """[...] for poses [..., 3]. Half a cell turns the carrier by 0.3 rad, so the phase is left free."""
    chunks = index.reshape(-1, 3).split(POSES_AT_ONCE)
    return torch.cat([phase_free_misfit(white_y, predict(some)) for some in chunks]).view(
        index.shape[:-1]
    )
