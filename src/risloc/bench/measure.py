"""Times our code and a baseline in turns, on fresh scenes, on one thread."""

import statistics
import time
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from risloc.bench.baselines import DenseChannel, LuChannel, ReducedLuChannel
from risloc.config.settings import Hyperparameters, Settings
from risloc.episode.loop import play_numbered
from risloc.lab import Lab
from risloc.methods.bcrlb import Bcrlb
from risloc.physics.agreement import relative_error
from risloc.physics.channel import TOLERANCE, Channel
from risloc.physics.relaxation import BLOCK
from risloc.physics.termination import iterate
from risloc.plan.points import pinned
from risloc.scenario.scenes import Scenes, Stream, draw_phases, draw_scenes
from risloc.training.trainer import Schedule, Trainer

ROUNDS = 7
BATCH = 128
CHECKED_SCENES = 16

Trial = Callable[[], float]  # does some episodes, and returns the seconds that one took


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - start


def _in_turns(*trials: Trial) -> list[float]:
    """Each trial's median time, after a round to warm up."""
    rounds = [[trial() for trial in trials] for _ in range(1 + ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


class Benchmark:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.lab = Lab(settings)
        self.rng = np.random.default_rng()

    def _scenes(self, count: int) -> Scenes:
        return draw_scenes(
            self.lab.room.floor, self.settings.scenario.n_scatterers, count, self.rng
        )

    def _design(self, count: int) -> list[torch.Tensor]:
        layout = self.lab.room.layout
        groups = (layout.tunable, layout.bs, layout.ue_shape, layout.bs)
        return [self.lab.channel.tensor(draw_phases(self.rng, count, len(g))) for g in groups]

    def episodes(self, channel: Channel, count: int) -> Trial:
        """Scene set-up, then y and y_s in each frame under a new design."""

        def trial() -> float:
            scenes = self._scenes(count)
            designs = [self._design(count) for _ in range(self.settings.pilots.frames)]

            def work() -> None:
                links = channel.links(scenes.pose, scenes.scatterers)
                for design in designs:
                    links.measure(*design)

            return _seconds(work) / count

        return trial

    def training(self, world: Channel) -> Trial:
        network = Hyperparameters(**pinned(self.settings))
        schedule = Schedule(1, 10**9, network.batch_size, network.learning_rate)
        trainer = Trainer(self.lab.method("proposed"), schedule, int(self.rng.integers(2**32)), ())
        trainer.world = world
        return lambda: _seconds(trainer.train_step) / network.batch_size

    def bcrlb(self) -> list[float]:
        """The mean of some pruned episodes, and one unpruned episode."""
        method, scenes = self.lab.method("bcrlb"), self._scenes(1 + ROUNDS)
        assert isinstance(method, Bcrlb)

        def episode(number: int, prune: bool) -> float:
            method.prune, numbers = prune, range(number, number + 1)
            return _seconds(
                lambda: play_numbered(
                    method, self.lab.channel, scenes, 0, Stream.CALIBRATION, numbers
                )
            )

        pruned = [episode(number, True) for number in range(len(scenes))]
        return [statistics.mean(pruned[1:]), episode(1, False)]

    def arithmetic(self, seconds: float) -> dict[str, float]:
        """Our channel's rate of floating-point operations, beside a large matrix product's."""
        channel, layout = self.lab.channel, self.lab.room.layout
        square = channel.tensor(draw_phases(self.rng, 1024, 1024))
        (product,) = _in_turns(lambda: _seconds(lambda: square @ square))
        scattering = self.lab.links(self._scenes(BATCH)).scattering.cpu()
        size, columns = scattering.shape[1], channel.rows.basis.shape[1]
        ris_state, *beams = (part.cpu() for part in self._design(BATCH))
        padding = (len(layout.sensors), size - layout.n_ports)
        drive = torch.nn.functional.pad(torch.stack([beams[0], beams[2]], dim=1), padding)
        updates = iterate(scattering, ris_state, drive, TOLERANCE)[1].mean()
        n = len(layout.ue_shape) + len(layout.scatterer_shape) * self.settings.scenario.n_scatterers
        a_row = (
            len(channel.rows.stencil.offsets) / 2 if channel.rows.tabulated else len(layout.static)
        )
        a_scene = (
            n * columns * a_row + n * n * (columns - layout.n_ports + n + size) + n * size * size
        )
        products = a_scene + self.settings.pilots.frames * updates * BLOCK * 2 * size
        rate, peak = 8 * products / seconds / 1e9, 8 * 1024**3 / product / 1e9
        return {
            "channel_gflops": rate,
            "matrix_product_gflops": peak,
            "share_of_product_rate": rate / peak,
        }

    def run(self, parts: Collection[str]) -> dict[str, Any]:
        """Ratios by key, with `seconds` an episode for ours and the baseline."""
        torch.set_num_threads(1)
        ours, reduction = self.lab.channel, self.lab.reduction
        reduced = ReducedLuChannel(ours, reduction)
        seconds: dict[str, list[float]] = {}
        extras: dict[str, float] = {}
        with threadpool_limits(1):
            if "dense" in parts:
                dense = self.episodes(DenseChannel(ours, reduction), 2)
                seconds["channel_vs_dense"] = _in_turns(self.episodes(ours, BATCH), dense)
            if "channel" in parts:
                times = _in_turns(self.episodes(ours, BATCH), self.episodes(reduced, BATCH))
                seconds["channel_vs_reduced_lu"], extras = times, self.arithmetic(times[0])
            if "training" in parts:
                helped = LuChannel(ours.layout, reduction, ours.device)
                fast, slow, between = _in_turns(*map(self.training, (ours, reduced, helped)))
                seconds["training_vs_autograd_lu"] = [fast, slow]
                seconds["training_vs_autograd_lu_with_our_setup"] = [fast, between]
            if "bcrlb" in parts:
                seconds["bcrlb_vs_exhaustive"] = self.bcrlb()
        checked = self._scenes(CHECKED_SCENES)
        error = relative_error(ours, checked.pose, checked.scatterers, self.rng)
        ratios = {key: theirs / mine for key, (mine, theirs) in seconds.items()}
        return ratios | {"max_relative_error": error} | extras | {"seconds": seconds}
