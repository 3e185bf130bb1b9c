"""The library: one scenario's room, channel and episodes, without Snakemake."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import xarray as xr

from risloc.config.loading import changed
from risloc.config.methods import method_entry
from risloc.config.settings import Hyperparameters, Settings
from risloc.episode.evaluation import evaluation_cube, join, play_batches
from risloc.episode.method import Briefing, Method
from risloc.episode.survey import mean_power
from risloc.errors import RislocError
from risloc.physics.channel import Channel, Links
from risloc.physics.reduction import reduce_static
from risloc.plan.points import method_spec, pinned
from risloc.scenario.room import build_room
from risloc.scenario.scenes import Scenes, Stream, numbered_scenes
from risloc.stages.briefing import build_method, check_device, restore_method
from risloc.store.cube import read_cube


class Lab:
    """The reference scenario of `settings`; by default, the paper's."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings = settings or Settings()
        self.room = build_room(settings.room, settings.scenario)
        self.reduction = reduce_static(self.room.layout, self.room.probes())
        self.channel = Channel(self.room.layout, self.reduction, check_device(settings.device))

    def scenes(self, count: int, stream: Stream = Stream.TEST) -> Scenes:
        """The first `count` scenes of the workflow's test or validation stream."""
        scenario, seed = self.settings.scenario, self.settings.scene_seed
        return numbered_scenes(self.room.floor, scenario.n_scatterers, seed, stream, range(count))

    def links(self, scenes: Scenes) -> Links:
        """The scenes' channels. Their `measure` gives y and y_s, and is differentiable."""
        self.room.check_scenes(scenes.pose, scenes.scatterers)
        return self.channel.links(scenes.pose, scenes.scatterers)

    @cached_property
    def briefing(self) -> Briefing:
        settings = self.settings
        power = mean_power(self.room, self.channel, settings.scene_seed)
        validation = self.scenes(settings.evaluation.validation_episodes, Stream.VALIDATION)
        variance = power / 10 ** (settings.pilots.snr_db / 10)
        return Briefing(self.room, self.channel, settings.pilots, variance, validation)

    def method(self, name: str) -> Method:
        """A method by its name in the settings. A network comes untrained."""
        sizes = Hyperparameters(**pinned(self.settings)).model_dump(include={"layers", "units"})
        sizes["dense_units"] = self.settings.training.dense_units
        network = sizes if method_entry(name).network else {}
        method = build_method(method_spec(self.settings, name), self.briefing, network)
        method.calibrate()
        return method

    def load(self, path: str | Path) -> Method:
        """A model that the workflow has trained for this room and scenario."""
        model, chain = read_cube(Path(path))
        if "network" not in model.attrs:
            raise RislocError(f"{path} is not a model")
        record = chain["records"][chain["root"]]
        dataset = next(chain["records"][p] for p in record["inputs"] if "/datasets/" in p)[
            "settings"
        ]
        if (
            changed(self.settings, {key: dataset[key] for key in ("room", "scenario")})
            != self.settings
        ):
            raise RislocError(f"{path} was trained for another room or scenario than this lab's")
        return restore_method(record["settings"]["method"], self.briefing, model)

    def evaluate(self, method: Method, episodes: int, frames: Sequence[int] = ()) -> xr.Dataset:
        """An evaluation cube of the first test episodes, with estimates after `frames` too."""
        scenes, seed = self.scenes(episodes), self.settings.scene_seed
        batches = play_batches(method, self.channel, scenes, seed, Stream.TEST, frames)
        return evaluation_cube(method, scenes, join(list(batches)), frames)
