"""The UE's posterior over the pose grid, from y, coarse to fine."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from risloc.methods.grid.clutter import Clutter, log_likelihood, pilot_shapes
from risloc.methods.grid.poses import PoseGrid, misfits
from risloc.physics.frames import Frames

MARGIN = 20.0  # [nat]; a block that falls this far behind the best is dropped,
FEWEST_ALIVE = 15_000  # unless it is among this many best
LEADERS = 24  # blocks whose neighbours are opened too
BLOCKS_AT_ONCE = 8192


@dataclass(frozen=True)
class PosePosterior:
    """Poses [block, member, 3] of the blocks that were opened.

    Attributes:
        log_likelihood: [block, member]; −∞ for a pose that isn't allowed.
        log_weight: the same, corrected for the chance that its block was opened.
        alive: the blocks that are still worth a look.
    """

    grid: PoseGrid
    blocks: Tensor
    log_likelihood: Tensor
    log_weight: Tensor
    alive: Tensor

    def index(self, flat: Tensor) -> Tensor:
        """The poses [..., 3] at flat positions in `log_weight`."""
        members = self.grid.members
        centres = self.blocks[flat // len(members)] + members[flat % len(members)]
        return self.grid.around(centres.view(-1, 3), 0 * members[:1])[0].view(centres.shape)

    def shortlist(self, count: int) -> Tensor:
        """The best pose of each of the `count` best blocks, best first."""
        best, member = self.log_likelihood.max(dim=1)
        top = best.topk(min(count, int(best.isfinite().sum()))).indices
        return self.index(top * self.log_likelihood.shape[1] + member[top])


def keyed_generator(*key: int) -> torch.Generator:
    """On the CPU whatever the device, so that all devices draw alike."""
    return torch.Generator().manual_seed(int(np.random.SeedSequence(key).generate_state(1)[0]))


def draw(log_weight: Tensor, count: int, generator: torch.Generator) -> Tensor:
    """`count` independent indices [..., count] into the last axis, in proportion to the weights."""
    total = (
        (log_weight - log_weight.amax(dim=-1, keepdim=True)).exp().cumsum(-1, dtype=torch.float64)
    )
    uniform = torch.rand(*total.shape[:-1], count, generator=generator, dtype=torch.float64)
    return torch.searchsorted(total, (1 - uniform.to(total.device)) * total[..., -1:])


@dataclass(frozen=True)
class Screen:
    """Scores the grid's poses.

    Attributes:
        coarse, fine: the clutter about a block's centre, and about the nearest pose.
    """

    grid: PoseGrid
    coarse: Clutter
    fine: Clutter

    def _score(
        self, clutter: Clutter, field: Tensor, frames: Frames, y: Tensor
    ) -> Callable[[Tensor], Tensor]:
        whitener = clutter.whitener(pilot_shapes(frames, y))
        predict, white_y = self.grid.predictor(field, frames, whitener), whitener @ y
        return lambda index: log_likelihood(misfits(predict, index, white_y), len(frames))

    def _open(self, blocks: Tensor, score: Callable[[Tensor], Tensor]) -> Tensor:
        scores = [blocks.new_empty(0, len(self.grid.members), dtype=torch.float32)]
        for start in range(0, len(blocks), BLOCKS_AT_ONCE):
            some = blocks[start : start + BLOCKS_AT_ONCE]
            index, allowed = self.grid.around(some, self.grid.members)
            scores.append(score(index).masked_fill_(~allowed, -torch.inf))
        return torch.cat(scores)

    def exhaustive(self, field: Tensor, frames: Frames, y: Tensor) -> PosePosterior:
        """Scores every pose. `field` is the BS beam's, [node, frame]."""
        blocks = self.grid.blocks
        scores = self._open(blocks, self._score(self.fine, field, frames, y))
        return PosePosterior(self.grid, blocks, scores, scores, blocks)

    def pruned(
        self,
        field: Tensor,
        frames: Frames,
        y: Tensor,
        alive: Tensor,
        favoured: Tensor,
        opened: int,
        generator: torch.Generator,
    ) -> PosePosterior:
        """Scores the centres of the `alive` blocks, and opens `opened` of them.

        Blocks are drawn without replacement by their coarse posterior, so a broad posterior is
        sampled fairly, and of a narrow one little is missed. The blocks around the best of them,
        and around the `favoured` poses [pose, 3], are opened too.
        """
        coarse = self._score(self.coarse, field, frames, y)(alive)
        coarse -= coarse.max()
        kept = coarse >= -MARGIN
        if kept.sum() < FEWEST_ALIVE:
            kept = coarse >= coarse.topk(min(FEWEST_ALIVE, len(coarse)), sorted=False).values.min()
        alive, coarse = alive[kept], coarse[kept]
        chosen, log_chance = alive, torch.zeros_like(coarse)
        if len(alive) > opened:
            waits = torch.rand(len(alive), generator=generator).clamp_min(1e-12).log().neg()
            keys, order = (coarse - waits.to(coarse.device).log()).topk(opened + 1)
            chosen, rate = alive[order[:-1]], (coarse[order[:-1]] - keys[-1]).exp()
            log_chance = (-torch.expm1(-rate)).clamp_min(1e-12).log()
        grid, fine = self.grid, self._score(self.fine, field, frames, y)
        scores = self._open(chosen, fine)
        # A peak may lie at the edge of a block whose centre looks poor.
        leaders = chosen[scores.amax(dim=1).topk(min(LEADERS, len(chosen))).indices]
        beside = grid.listed(grid.mark(torch.cat([leaders, favoured]), 1) & ~grid.mark(chosen))
        more = self._open(beside, fine)
        weights = torch.cat([scores - log_chance[:, None], more])
        blocks, scores = torch.cat([chosen, beside]), torch.cat([scores, more])
        return PosePosterior(grid, blocks, scores, weights, alive)
