"""The library: one scenario's room, channel and episodes, without Snakemake."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import xarray as xr
from threadpoolctl import threadpool_limits

from risloc.config.loading import changed
from risloc.config.methods import method_entry, short_name
from risloc.config.settings import Hyperparameters, Settings
from risloc.episode.evaluation import evaluation_cube, join, play_batches
from risloc.episode.method import Briefing, Method
from risloc.episode.mismatch import true_channel
from risloc.episode.survey import mean_power
from risloc.errors import RislocError
from risloc.physics.channel import Channel, Links
from risloc.physics.reduction import reduce_static
from risloc.plan.points import Points, method_spec, pinned
from risloc.scenario.room import build_room
from risloc.scenario.scenes import Scenes, Stream, numbered_scenes
from risloc.stages.briefing import build_method, check_device, restore_method
from risloc.store.chain import input_record
from risloc.store.cube import read_cube

SHIPPED = Path(__file__).parent / "weights"  # links to results/published/PRESET/weights


class Lab:
    """The reference scenario of `settings`; by default, the paper's. `tabulate` is Channel's."""

    def __init__(self, settings: Settings | None = None, tabulate: bool = True) -> None:
        self.settings = settings = settings or Settings()
        self.room = build_room(settings.room, settings.scenario)
        with threadpool_limits(1, "blas"):  # as in the workflow
            self.reduction = reduce_static(self.room.layout, self.room.probes())
        self.channel = Channel(
            self.room.layout, self.reduction, check_device(settings.device), tabulate
        )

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
        return build_method(method_spec(self.settings, name), self.briefing, network)

    def _model_file(self, model: str | Path, published: str | None) -> Path:
        shipped = {(path.parent.name, path.stem): path for path in sorted(SHIPPED.glob("*/*.nc"))}
        if published is not None:
            if (published, model) not in shipped:
                choices = ", ".join(f"{name} at {preset}" for preset, name in shipped)
                raise RislocError(
                    f"no weights of {model} at {published} are shipped; only {choices}"
                )
            return shipped[published, str(model)]
        if Path(model).suffix == ".nc":
            return Path(model)
        points = Points(self.settings)
        if not points.is_trained(str(model)):
            raise RislocError(f"{model} isn't trained; `method` builds it")
        path = Path(points.model(self.settings, str(model), self.settings.seeds[0]).path)
        if not path.exists():
            hints = [f', or pass published="{preset}"' for preset, name in shipped if name == model]
            raise RislocError(
                f"{model} isn't trained for these settings yet; run snakemake {path}"
                + "".join(hints[-1:])
            )
        return path

    def load(self, model: str | Path, published: str | None = None) -> Method:
        """A model that the workflow has trained for this room and scenario.

        `model` is a cube's path, or a method's name: then the one that these settings lead to; or,
        with `published`, the one that risloc ships for that preset.
        """
        path = self._model_file(model, published)
        cube, chain = read_cube(path)
        if "network" not in cube.attrs:
            raise RislocError(f"{path} is not a model")
        record = chain["records"][chain["root"]]
        dataset = input_record(chain, "generate_dataset")["settings"]
        if (
            changed(self.settings, {key: dataset[key] for key in ("room", "scenario")})
            != self.settings
        ):
            raise RislocError(f"{path} was trained for another room or scenario than this lab's")
        # The code comes from the settings, never from the file.
        stored = record["settings"]["method"]
        own = [m for sweep in self.settings.sweeps.values() for m in sweep.methods or ()]
        listed = stored["target"] in (*self.settings.methods, *own)
        name = stored["target"] if listed else short_name(stored["name"])
        return restore_method(method_spec(self.settings, name), self.briefing, cube)

    def evaluate(
        self, method: Method, episodes: int, frames: Sequence[int] = (), bound: bool = False
    ) -> xr.Dataset:
        """An evaluation cube of the first test episodes, with estimates after `frames` too.

        `bound` adds the Cramér–Rao bound under the method's designs.
        """
        if episodes < 1 or not all(1 <= count <= self.settings.pilots.frames for count in frames):
            raise RislocError("episodes must be 1 or more, and frames within pilots.frames")
        scenes, seed = self.scenes(episodes), self.settings.scene_seed
        world = true_channel(self.briefing, self.settings.mismatch)
        batches = play_batches(method, world, scenes, seed, Stream.TEST, frames, bound=bound)
        return evaluation_cube(method, scenes, join(list(batches)), frames)
