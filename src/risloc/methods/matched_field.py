"""A locator that needs no training: it searches the room's physics for the scene that fits."""

from dataclasses import replace

import numpy as np
import torch

from risloc.episode.method import Action, Briefing, Estimate, Observation
from risloc.methods.grid.clutter import pilot_shapes, squares
from risloc.methods.grid.method import GridMethod
from risloc.methods.grid.screening import draw, keyed_generator
from risloc.methods.matching.backdrop import Backdrop, place
from risloc.methods.matching.belief import EXPLAINED, SURE, Belief
from risloc.methods.matching.design import Doubt, design
from risloc.methods.matching.evidence import FAINTEST, Evidence
from risloc.methods.matching.poses import rank
from risloc.methods.matching.refinement import Fit
from risloc.methods.matching.scatterers import ScattererSearch
from risloc.methods.matching.scene import SceneFitter
from risloc.physics.hypotheses import POSE

SEARCH_EVERY = 3  # frames between searches of the whole room
SHORTLIST, KEPT = 96, 8  # poses from the grid, and from the frame before
OPENED, OPENED_BETWEEN = 1500, 400  # blocks
GLANCE = 30_000  # blocks that are scored between searches
SETTLED = -20.0  # the log-odds of any other place, from which the UE counts as found
NEARBY, NEARLY_SETTLED = 1.5, -8.0  # [λ], and the log-odds of any place beyond that
POOR = 20.0  # the excess of y from which the screening allows for the SOs that were found,
SECOND_LOOK = 12  # and, from this frame on, goes back to the blocks that it had dropped
LAST_PEAKS = 3  # each gets its own search for the SOs, if the best leaves y unexplained at the end
SAMPLES = 32  # of each SO, for the design
TEMPERATURE = 2.0  # flattens the UE's posterior for the design, so that outsiders are tested too
UNFOUND = -0.7  # log10 of the least clutter that an SO leaves while it isn't found
LEVEL = 0.95
CHI_SQUARE = -2 * np.log(1 - LEVEL)  # that quantile, in two dimensions
SURVEYED_SITES = 128


class MatchedField(GridMethod):
    """It designs the RIS state and both beams: to find the UE, and then to find the SOs.

    Args:
        cell, orientations: the grid that proposes poses.
        design_steps: of projected gradient descent, each frame. With 0 the design is random.
    """

    def __init__(
        self, briefing: Briefing, cell: float, orientations: int, design_steps: int
    ) -> None:
        super().__init__(briefing, cell, orientations)
        self.design_steps = design_steps
        self.fitter = SceneFitter(briefing.channel, briefing.room.floor)
        self.empty = self.fitter.hypotheses(self.grid.poses(self.grid.blocks[:1]), with_ue=False)
        sites = self.scatterer_grid.sites
        some = torch.randperm(len(sites), generator=keyed_generator(0))[:SURVEYED_SITES]
        self.survey = place(self.empty, sites[some])

    def start(self, episodes: int, rng: np.random.Generator) -> None:
        super().start(episodes, rng)
        self.belief = Belief(self.grid.blocks)

    def _evidence(self, faintest: float = FAINTEST) -> Evidence:
        """The clutter in y is the grid's, as calibrated; in y_s, that of an SO at a random site."""
        record, frames = self.record, self.record.frames
        of_pilot = (
            self.clutter.exact.strength[:, None, None] * pilot_shapes(frames, record.y)
        ).sum(0)
        signatures = Backdrop(self.empty, frames).added(self.survey)[..., 1:].permute(2, 1, 0)
        of_sensors = signatures @ signatures.mH / signatures.shape[2]
        shapes = torch.cat([of_pilot[None].to(of_sensors), of_sensors])
        return Evidence(record.signals, shapes, self.briefing.noise_variance, faintest)

    def _locate(self, belief: Belief, evidence: Evidence, thorough: bool) -> Belief:
        """Screens the grid, or a sample of it, and ranks its leaders beside the earlier peaks."""
        record, grid, centres = self.record, self.grid, belief.scatterers
        generator = keyed_generator(self.seed, record.count, 0)
        earlier = belief.rivals.pose[:KEPT] if belief.rivals else self.empty.pose[:0]
        scene = torch.cat([self.empty.pose[0], centres.flatten()])[None]
        backdrop = Backdrop(self.fitter.hypotheses(scene, with_ue=False), record.frames)
        field, alive = record.pilot_field, belief.alive
        if thorough and belief.excess[0] > POOR:
            field = backdrop.pilot_field(record.ports) if len(centres) else field
            alive = grid.blocks if record.count >= SECOND_LOOK else alive
        elif not thorough and len(alive) > GLANCE:
            alive = alive[torch.randint(len(alive), (GLANCE,), generator=generator).unique()]
        opened = OPENED if thorough else OPENED_BETWEEN
        poses = self.screen.pruned(
            field, record.frames, record.y, alive, grid.nearest(earlier), opened, generator
        )
        rivals = rank(
            self.fitter, evidence, backdrop, grid.poses(poses.shortlist(SHORTLIST)), earlier
        )
        stayed = bool(((earlier[:1, :2] - rivals.pose[0, :2]).norm(dim=1) < 0.5).any())
        settled = stayed and rivals.doubt(0.5) < SETTLED
        return replace(
            belief, rivals=rivals, settled=settled, alive=poses.alive if thorough else belief.alive
        )

    def _scatterers(self, belief: Belief, search: ScattererSearch, with_ue: bool) -> Belief:
        assert belief.rivals is not None
        pose, count = belief.rivals.pose[0], self.briefing.room.scenario.n_scatterers
        return replace(belief, found=search.sweep(pose, belief.scatterers, count, with_ue))

    def _fit(self, belief: Belief, evidence: Evidence) -> tuple[Belief, Fit]:
        """The best pose and the sure SOs, fitted together."""
        assert belief.rivals is not None
        start = torch.cat([belief.rivals.pose[0], belief.scatterers.flatten()])[None]
        fit = self.fitter.fit(evidence, self.record.frames, start, 2)
        left = squares(fit.residual[0]) / self.briefing.noise_variance - 1
        of_y, of_y_s = (part.sum().item() / part.numel() ** 0.5 for part in (left[0], left[1:]))
        found = belief.found
        if found is not None:
            centres = found.centres.clone()
            centres[found.gain > SURE] = fit.parameters[0, POSE:].view(-1, 2)
            found = replace(found, centres=centres)
        pose = torch.cat([fit.parameters[:, :POSE], belief.rivals.pose[1:]])
        rivals = replace(belief.rivals, pose=pose)
        return replace(belief, rivals=rivals, found=found, excess=(of_y, of_y_s)), fit

    def search(self, belief: Belief, evidence: Evidence) -> Belief:
        """Looks for whatever is still unexplained: the SOs, and then the UE."""
        if belief.settled and (belief := self._fit(belief, evidence)[0]).complete:
            return belief
        visible = evidence.strength[1:].sum() > SURE * self.briefing.noise_variance
        if belief.rivals and visible:
            # A pose that is nearly right keeps the UE's own echo from passing for an SO.
            with_ue = belief.rivals.doubt(NEARBY) < NEARLY_SETTLED
            search = ScattererSearch(self.fitter, self.record, evidence)
            belief = self._scatterers(belief, search, with_ue)
        if belief.rivals and (visible or not belief.settled):
            fitted = self._fit(belief, evidence)[0]
            belief = fitted if belief.settled else replace(belief, excess=fitted.excess)
        if belief.complete or (belief.settled and belief.excess[0] < EXPLAINED):
            return belief
        return self._locate(belief, evidence, thorough=belief.rivals is not None)

    def observe(self, observation: Observation) -> None:
        self.record.add(observation)
        if self.record.count % SEARCH_EVERY == 0:
            self.belief = self.search(self.belief, self._evidence())
        elif self.belief.rivals and not self.belief.settled:
            self.belief = self._locate(self.belief, self._evidence(), thorough=False)

    def _doubt(self, generator: torch.Generator) -> Doubt:
        """The UE's rival peaks; once it is settled, draws from each SO's posterior."""
        rivals, found, fitter = self.belief.rivals, self.belief.found, self.fitter
        assert rivals is not None
        root = rivals.precision.log().mean(dim=1).div(2).exp()
        if not self.belief.settled or found is None:
            turn = torch.exp(1j * rivals.phase[:, None] * fitter.pilot)
            weight = (rivals.log_weight / TEMPERATURE).softmax(dim=0)
            return Doubt(self.empty, rivals.pose[None], weight[None], (root * turn)[None])
        centres = self.scatterer_grid.sites[draw(found.log_weight, SAMPLES, generator)]
        best = found.centres[:, None]
        centres = torch.where((centres - best).norm(dim=2, keepdim=True) < 0.5, best, centres)
        weight = root.new_full(centres.shape[:2], 1 / SAMPLES)
        known = fitter.hypotheses(rivals.pose[:1], with_ue=True)
        return Doubt(known, centres, weight, root.expand(*weight.shape, -1))

    def act(self, frame: int) -> Action:
        generator, layout = keyed_generator(self.seed, frame, 1), self.briefing.room.layout
        start = self.random_design(generator, layout.tunable, layout.bs, layout.ue_shape)
        if self.belief.rivals is None or self.belief.complete or not self.design_steps:
            return Action(*start)
        return design(self.briefing, frame, self._doubt(generator), start, self.design_steps)

    def _finish(self, belief: Belief, search: ScattererSearch, peak: int) -> tuple[float, Belief]:
        """Searches the SOs with the UE at one of its peaks. The score charges for each SO."""
        assert belief.rivals is not None
        belief = replace(belief, rivals=belief.rivals.led_by(peak))
        belief, fit = self._fit(self._scatterers(belief, search, with_ue=True), search.evidence)
        return fit.score.item() - SURE * len(belief.scatterers), belief

    def estimate(self) -> Estimate:
        belief, evidence = self.belief, self._evidence()
        if self.record.count % SEARCH_EVERY:
            belief = self.search(belief, evidence)
        if not belief.complete:
            assert belief.rivals is not None
            peaks = range(min(LAST_PEAKS, len(belief.rivals.pose)))
            search = ScattererSearch(self.fitter, self.record, evidence)
            tried = [self._finish(belief, search, 0)]
            if tried[0][1].excess[0] > POOR:  # the SOs may have been fitted to a wrong pose
                tried += [self._finish(belief, search, peak) for peak in peaks[1:]]
            belief = max(tried, key=lambda pair: pair[0])[1]
            if len(belief.scatterers) < self.briefing.room.scenario.n_scatterers:
                evidence = self._evidence(UNFOUND)
        belief, fit = self._fit(belief, evidence)
        assert belief.found is not None and belief.rivals is not None
        pose = fit.parameters[:, :POSE]
        region = CHI_SQUARE * torch.linalg.inv(fit.curvature)[:, :2, :2]
        return Estimate(
            pose[:, :2],
            pose[:, 2],
            belief.found.centres[None],
            region + belief.rivals.spread(LEVEL),
        )
