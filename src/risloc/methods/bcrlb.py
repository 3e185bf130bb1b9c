"""The baseline of Section IV: a posterior on a grid, and an RIS state that lowers the BCRLB."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from risloc.episode.information import fisher_information, pose_bound, prior_information
from risloc.episode.method import Action, Briefing, Estimate, Observation
from risloc.episode.protocol import fixed_design, project, sensing_beam
from risloc.methods.grid.clutter import (
    log_likelihood,
    phase_free_misfit,
    pilot_shapes,
    sensing_shapes,
)
from risloc.methods.grid.descent import descend
from risloc.methods.grid.method import GridMethod
from risloc.methods.grid.poses import neighbourhood
from risloc.methods.grid.scatterers import ScattererPosterior
from risloc.methods.grid.screening import PosePosterior, draw, keyed_generator
from risloc.physics.frames import Frames, solve_frames
from risloc.physics.hypotheses import Hypotheses

REFIT_EVERY = 3  # frames between full updates, which prune, fit the SOs and score poses exactly
OPENED, OPENED_BETWEEN = 6000, 300  # blocks
GLANCE = 15_000  # blocks that are scored between full updates
REVIVED = 3  # blocks, around each pose of the shortlist
SHORTLIST = 24  # poses that are scored exactly


@dataclass(frozen=True)
class Belief:
    """The posterior of Eq. 32. The last full update gave `pose` (the MAP pose) and `shortlist`."""

    poses: PosePosterior | None
    scatterers: ScattererPosterior | None
    pose: Tensor | None
    alive: Tensor
    shortlist: Tensor


class Bcrlb(GridMethod):
    """Algorithm 2. It designs the RIS state; its beams are the fixed pseudo-random sequence.

    Args:
        cell, orientations: the grid.
        samples: drawn from the posterior, to average the Fisher information over.
        design_steps: of projected gradient descent, each frame.
        orientation_weight: of the orientation's bound [rad²] against the position's [λ²].
        prune: False scores every pose in every frame.
    """

    def __init__(
        self,
        briefing: Briefing,
        cell: float,
        orientations: int,
        samples: int,
        design_steps: int,
        orientation_weight: float,
        prune: bool,
    ) -> None:
        super().__init__(briefing, cell, orientations)
        self.samples, self.design_steps, self.prune = samples, design_steps, prune
        self.weights = torch.tensor([1.0, 1.0, orientation_weight], device=briefing.channel.device)
        self.prior = prior_information(briefing)
        _, self.bs_beams, self.ue_beams = fixed_design(briefing)

    def start(self, episodes: int, rng: np.random.Generator) -> None:
        super().start(episodes, rng)
        self.belief = Belief(None, None, None, self.grid.blocks, self.grid.blocks[:0])

    def _generator(self, purpose: int) -> torch.Generator:
        """Keyed by the frame, so that asking for an estimate changes no later draw."""
        return keyed_generator(self.seed, self.record.count, purpose)

    def observe(self, observation: Observation) -> None:
        self.record.add(observation)
        if self.record.count % REFIT_EVERY == 0:
            self.belief = self.full_update()
        else:
            self.belief = replace(self.belief, poses=self._screened(GLANCE, OPENED_BETWEEN))

    def _screened(self, looked_at: int, opened: int) -> PosePosterior:
        record, alive, generator = self.record, self.belief.alive, self._generator(0)
        evidence = record.pilot_field, record.frames, record.y
        if not self.prune:
            return self.screen.exhaustive(*evidence)
        if len(alive) > looked_at:
            alive = alive[torch.randint(len(alive), (looked_at,), generator=generator).unique()]
        return self.screen.pruned(*evidence, alive, self.belief.shortlist, opened, generator)

    def full_update(self) -> Belief:
        poses = self._screened(len(self.belief.alive), OPENED)
        shortlist = poses.shortlist(SHORTLIST)
        first = self.grid.poses(shortlist[0])
        scatterers = self._fit_scatterers(first)
        best = shortlist[self.exact_scores(shortlist, scatterers).argmax()]
        if (self.grid.poses(best) - first)[:2].norm() > 0.5:
            scatterers = self._fit_scatterers(self.grid.poses(best))
        around, allowed = self.grid.around(best[None], neighbourhood(1, 1, 1, device=best.device))
        best = around[allowed][self.exact_scores(around[allowed], scatterers).argmax()]
        # A design that focuses near the UE can make its own block's centre look wrong for a while.
        alive = self.grid.listed(self.grid.mark(poses.alive) | self.grid.mark(shortlist, REVIVED))
        return Belief(poses, scatterers, self.grid.poses(best), alive, shortlist)

    def _fit_scatterers(self, pose: Tensor) -> ScattererPosterior:
        record, frames = self.record, self.record.frames
        alone = Hypotheses(self.briefing.channel, pose[None], pose.new_empty(1, 0, 2))
        of_ue = alone.signals(frames)[..., 1:] - frames.empty_y_s
        whitener = self.clutter.sensing.whitener(sensing_shapes(frames))
        return self.scatterer_grid.fit(
            record.sensing_fields,
            record.bank(whitener),
            whitener,
            record.signals[:, 1:] - frames.empty_y_s,
            (pose[:2], of_ue),
            self.briefing.room.scenario.n_scatterers,
            self.belief.scatterers,
        )

    def exact_scores(self, index: Tensor, scatterers: ScattererPosterior) -> Tensor:
        """The log-likelihood of y and y_s for poses [pose, 3], with the SOs that were found.

        The phase of y is left free, and so is that of the UE's part in y_s.
        """
        record, frames, channel = self.record, self.record.frames, self.briefing.channel
        pose, found = self.grid.poses(index), scatterers.centres[scatterers.found]
        gap = (
            self.briefing.room.floor.settings.clearance.scatterer_antennas
            - 2 * self.grid.cells.size
        )
        present = torch.cdist(pose[:, :2], found) >= gap
        signals = Hypotheses(channel, pose, found.expand(len(pose), -1, -1), present).signals(
            frames
        )
        of_pilot = self.clutter.exact.whitener(pilot_shapes(frames, record.y))
        misfit = phase_free_misfit(of_pilot @ record.y, signals[..., 0] @ of_pilot.T)

        background = frames.empty_y_s.expand(len(pose), -1, -1)
        if len(found):
            each = self.scatterer_grid.signatures(record.sensing_fields, found)
            background = background + torch.tensordot(channel.tensor(present), each, dims=1)
        of_sensors = self.clutter.sensing.whitener(sensing_shapes(frames))
        data, model = (
            torch.einsum("sut,hts->hsu", of_sensors, values[..., 1:] - background).flatten(1)
            for values in (record.signals, signals)
        )
        sensed = log_likelihood(phase_free_misfit(data, model), data.shape[1])
        return log_likelihood(misfit, record.count) + sensed

    def sample(self, belief: Belief) -> Hypotheses:
        """Scenes from the posterior. Of four times as many, those that best keep their distance."""
        generator, count, sites = self._generator(1), 4 * self.samples, self.scatterer_grid.sites
        if belief.poses is None:
            blocks = belief.alive[torch.randint(len(belief.alive), (count,), generator=generator)]
            index = self.grid.around(blocks, 0 * self.grid.members[:1])[0][:, 0]
        else:
            index = belief.poses.index(draw(belief.poses.log_weight.flatten(), count, generator))
        if belief.scatterers is None:
            shape = (self.briefing.room.scenario.n_scatterers, count)
            chosen = torch.randint(len(sites), shape, generator=generator)
        else:
            chosen = draw(belief.scatterers.log_weight, count, generator)
        pose, scatterers = self.grid.poses(index), sites[chosen.T]
        centres = torch.cat([pose[:, None, :2], scatterers], dim=1)
        gap = self.briefing.room.floor.settings.clearance.scatterer_antennas
        crowding = (torch.cdist(centres, centres) < gap).sum(dim=(1, 2))
        kept = crowding.argsort(stable=True)[: self.samples]
        return Hypotheses(self.briefing.channel, pose[kept], scatterers[kept])

    def information(self, samples: Hypotheses, frames: Frames) -> Tensor:
        """Eq. 29, summed over `frames` and averaged over the samples."""
        jacobian = samples.linearise(frames)[1]
        return fisher_information(jacobian, self.briefing.noise_variance).mean(dim=0)

    def _so_far(self, samples: Hypotheses) -> Tensor:
        """Eq. 30, with the prior counted once."""
        past = self.information(samples, self.record.frames) if self.record.count else 0
        return self.prior + past

    def objective(self, frame: int) -> Callable[[Tensor], Tensor]:
        """Eq. 31 as a function of the next RIS state [1, element]."""
        briefing, samples = self.briefing, self.sample(self.belief)
        so_far = self._so_far(samples)
        beams = self.bs_beams[frame, None], self.ue_beams[frame, None]
        sensing = sensing_beam(briefing.pilots, frame, beams[0])

        def bound(ris_state: Tensor) -> Tensor:
            state = project(ris_state, briefing.room, briefing.pilots)
            added = self.information(
                samples, solve_frames(briefing.channel, state, *beams, sensing)
            )
            return (pose_bound(so_far + added).diagonal() * self.weights).sum()

        return bound

    def act(self, frame: int) -> Action:
        start = self.random_design(self._generator(2), self.briefing.room.layout.tunable)
        (ris_state,) = descend(self.objective(frame), start, self.design_steps)
        return Action(ris_state, self.bs_beams[frame, None], self.ue_beams[frame, None])

    def estimate(self) -> Estimate:
        belief = self.full_update() if self.record.count % REFIT_EVERY else self.belief
        assert belief.pose is not None and belief.scatterers is not None
        bound = pose_bound(self._so_far(self.sample(belief))).diagonal()[None]
        extras = {
            "position_bound": bound[:, :2].sum(dim=1).sqrt(),
            "orientation_bound": bound[:, 2].sqrt(),
        }
        pose, scatterers = belief.pose[None], belief.scatterers.centres[None]
        return Estimate(pose[:, :2], pose[:, 2], scatterers, extras=extras)
