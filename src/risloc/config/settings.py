"""Every setting, with its type, default and limits. `config.yaml` explains each one."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


def _no_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _whole(value: Any) -> Any:
    """Lets a count be written as 1e4, which YAML and the command line hand over as text."""
    if isinstance(value, str) and "e" in value.lower() and value.strip()[:1].isdigit():
        return float(value)
    return _no_truth_value(value)


def _nothing(value: Any) -> Any:
    """The command line hands `null` over as text."""
    return None if value in ("null", "None", "~") else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if not values or len(set(values)) < len(values):
        raise ValueError("should list at least one value, and none twice")
    return values


def _radians(angle: float) -> float:
    if abs(angle) > 6.3:
        raise ValueError("should be in radians, within ±2π")
    return angle


def _method_name(text: str) -> str:
    file = PurePosixPath(text.rpartition(":")[0])
    if not re.fullmatch(r"([\w ./-]+\.py:)?[A-Za-z][A-Za-z0-9_]{0,39}", text):
        raise ValueError("should be a name such as matched_field, or FILE.py:Class")
    if file.is_absolute() or ".." in file.parts:
        raise ValueError("should name a file inside the project's folder, by its relative path")
    return text


# Adding 0.0 turns -0.0 into 0.0, so that both have one digest.
Number = Annotated[float, BeforeValidator(_no_truth_value), AfterValidator(lambda x: x + 0.0)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Whole = Annotated[int, BeforeValidator(_whole), Field(ge=0, lt=2**40)]
Count = Annotated[Whole, Field(ge=1)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
Coordinate = Annotated[Number, Field(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate]
Nullable = BeforeValidator(_nothing)
OneOrMore = BeforeValidator(_listed)
Distinct = AfterValidator(_distinct)
Sorted = AfterValidator(lambda values: tuple(sorted(values)))

Frames = Annotated[Count, Field(le=1000)]
Decibels = Annotated[Number, Field(ge=-100, le=100)]
Scatterers = Annotated[Count, Field(le=100)]
Elements = Annotated[Count, Field(le=2000)]
Antennas = Annotated[Count, Field(le=64)]
Strength = Annotated[Number, Field(ge=1e-3, le=1e4)]
Loss = Annotated[NonNegative, Field(le=1e9)]
Displacement = Annotated[NonNegative, Field(le=2)]
Degrees = Annotated[NonNegative, Field(le=180)]
Extra = Annotated[Whole, Field(le=10)]
Methods = Annotated[tuple[Annotated[str, AfterValidator(_method_name)], ...], OneOrMore, Distinct]
MetricName = Literal[
    "position_rmse",
    "position_median",
    "position_spread",
    "position_crb",
    "within_half_wavelength",
    "region_coverage",
    "orientation_rmse",
    "scatterer_rmse",
    "scatterer_rmse_total",
    "scatterers_within_wavelength",
]
Layers = Annotated[Count, Field(le=16)]
Units = Annotated[Count, Field(le=2048)]
BatchSize = Annotated[Count, Field(le=8192)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class AntennaDipole(Section):
    f_res: Strength = 1.0
    chi: Strength = 0.5
    gamma_loss: Loss = 0.0
    spacing: Annotated[Number, Field(ge=0.1, le=2)] = 0.5


class WallDipole(Section):
    f_res: Strength = 10.0
    chi: Strength = 50.0
    gamma_loss: Loss = 1e4
    spacing: Annotated[Number, Field(ge=0.1, le=1)] = 0.25


class RisDipole(Section):
    chi: Strength = 0.2
    gamma_loss: Loss = 0.03
    spacing: Annotated[Number, Field(ge=0.1, le=2)] = 0.25
    wall_gap: Annotated[Number, Field(ge=0.1, le=2)] = 0.25


class DipoleSettings(Section):
    antenna: AntennaDipole = AntennaDipole()
    wall: WallDipole = WallDipole()
    ris: RisDipole = RisDipole()


class BaseStation(Section):
    position: Point = (5.25, 4.4)
    orientation: Annotated[Number, AfterValidator(_radians)] = -0.6
    antennas: Antennas = 4


class UserEquipment(Section):
    antennas: Antennas = 4
    placement: Literal["lattice", "continuous"] = "lattice"
    region: Annotated[Annotated[tuple[Point, ...], Field(min_length=3)] | None, Nullable] = None


class Clearance(Section):
    ue_wall: Positive = 1.5
    ue_bs: Positive = 3.0
    scatterer_wall: Positive = 1.0
    scatterer_scatterer: Positive = 1.0
    scatterer_antennas: Positive = 1.5


class RoomSettings(Section):
    carrier_ghz: Annotated[Annotated[Positive, Field(le=10_000)] | None, Nullable] = None
    outline: Annotated[tuple[Point, ...], Field(min_length=3, max_length=1000)] = (
        (0.0, 0.0),
        (35.0, 0.0),
        (35.0, 55.0),
        (0.0, 55.0),
    )
    inner_walls: tuple[Annotated[tuple[Point, ...], Field(min_length=2)], ...] = ()
    obstacles: tuple[Annotated[tuple[Point, ...], Field(min_length=3)], ...] = ()
    panels: Annotated[tuple[Point, ...] | None, Nullable] = None
    reverberant: bool = False
    bs: BaseStation = BaseStation()
    ue: UserEquipment = UserEquipment()
    clearance: Clearance = Clearance()
    dipoles: DipoleSettings = DipoleSettings()


class ScenarioSettings(Section):
    walls: Count = 4
    n_ris: Elements = 100
    n_scatterers: Scatterers = 4
    n_sensors: Count = 8


class PilotSettings(Section):
    frames: Frames = 21
    snr_db: Decibels = 30.0
    sensing_beam: Literal["dft", "ones", "bs_beam"] = "dft"
    ris_states: Literal["continuous", "1bit", "2bit", "table_i"] = "continuous"


class Mismatch(Section):
    """How the room of the test episodes differs from the one that methods are told of."""

    displacement: Displacement = 0.0
    ris_phase_deg: Degrees = 0.0
    common_phase_deg: Degrees = 0.0
    extra_scatterers: Extra = 0


class Axes(Section):
    frames: Annotated[tuple[Frames, ...], OneOrMore, Distinct, Sorted] = (3, 6, 9, 12, 15, 18, 21)
    snr_db: Annotated[tuple[Decibels, ...], OneOrMore, Distinct, Sorted] = (
        0.0,
        10.0,
        20.0,
        30.0,
        40.0,
    )
    walls: Annotated[tuple[Count, ...], OneOrMore, Distinct, Sorted] = (1, 2, 3, 4)
    n_ris: Annotated[tuple[Elements, ...], OneOrMore, Distinct, Sorted] = (20, 60, 100)
    n_sensors: Annotated[tuple[Count, ...], OneOrMore, Distinct, Sorted] = (2, 4, 6)
    n_scatterers: Annotated[tuple[Scatterers, ...], OneOrMore, Distinct, Sorted] = (2, 4, 6)
    displacement: Annotated[tuple[Displacement, ...], OneOrMore, Distinct, Sorted] = (
        0.0,
        0.01,
        0.05,
        0.15,
        0.5,
    )
    ris_phase_deg: Annotated[tuple[Degrees, ...], OneOrMore, Distinct, Sorted] = (0.0, 15.0, 30.0)
    common_phase_deg: Annotated[tuple[Degrees, ...], OneOrMore, Distinct, Sorted] = (0.0, 180.0)
    extra_scatterers: Annotated[tuple[Extra, ...], OneOrMore, Distinct, Sorted] = (0, 1)


class OwnSweep(Section):
    """A figure that the user declares. `x` is a dotted key, and `at` holds further settings."""

    x: str
    values: Annotated[tuple[Any, ...], OneOrMore, Field(min_length=1, max_length=100)]
    y: Annotated[tuple[MetricName, ...], OneOrMore, Distinct] = ("position_rmse",)
    methods: Annotated[Methods | None, Nullable] = None
    at: dict[str, Any] = {}


class Hyperparameters(Section):
    """What the search chooses, with the values that stand where there is no search."""

    layers: Layers = 2
    units: Units = 45
    learning_rate: Positive = 1e-3
    batch_size: BatchSize = 128


class TrainingSettings(Section):
    epochs: Annotated[Count, Field(le=100_000)] = 200
    episodes_per_epoch: Count = 10_680
    layers: Annotated[Layers | None, Nullable] = None
    units: Annotated[Units | None, Nullable] = None
    learning_rate: Annotated[Positive | None, Nullable] = None
    batch_size: Annotated[BatchSize | None, Nullable] = None
    dense_units: Units = 96
    scatterer_loss: Literal["last_frame", "every_frame"] = "last_frame"
    sweep_points: Literal["fine_tune", "from_scratch"] = "fine_tune"
    fine_tune_share: Annotated[Positive, Field(le=1)] = 0.1


class SearchSettings(Section):
    enabled: bool = True
    trials: Annotated[Count, Field(le=1000)] = 20
    budget: Annotated[Positive, Field(le=1000)] = 2.0
    layers: Annotated[tuple[Layers, ...], OneOrMore, Distinct, Sorted] = (2, 4, 6)
    units: Annotated[tuple[Units, ...], OneOrMore, Distinct, Sorted] = (25, 35, 45)
    learning_rate: Annotated[tuple[Positive, ...], OneOrMore, Distinct, Sorted] = (
        0.001,
        0.005,
        0.01,
        0.05,
    )
    batch_size: Annotated[tuple[BatchSize, ...], OneOrMore, Distinct, Sorted] = (32, 64, 128)


class GridSettings(Section):
    cell: Annotated[Number, Field(ge=0.01, le=0.5)] = 0.1
    orientations: Annotated[Count, Field(le=1024)] = 96


class MatchedFieldSettings(GridSettings):
    design_steps: Annotated[Whole, Field(le=1000)] = 4


class BcrlbSettings(GridSettings):
    samples: Annotated[Count, Field(le=256)] = 6
    design_steps: Annotated[Whole, Field(le=1000)] = 6
    orientation_weight: NonNegative = 1.0
    prune: bool = True


class EvaluationSettings(Section):
    episodes: Annotated[Count, Field(ge=2, le=1_000_000)] = 1000
    validation_episodes: Annotated[Count, Field(ge=16, le=4096)] = 512


class Settings(Section):
    preset: Literal["paper", "draft", "quick"] = "paper"
    device: Literal["cpu", "cuda"] = "cpu"
    scene_seed: Whole = 0
    seeds: Annotated[tuple[Whole, ...], OneOrMore, Distinct, Sorted] = (0,)
    methods: Methods = (
        "proposed",
        "beamforming_free",
        "ue_only",
        "bcrlb",
    )
    room: RoomSettings = RoomSettings()
    scenario: ScenarioSettings = ScenarioSettings()
    pilots: PilotSettings = PilotSettings()
    mismatch: Mismatch = Mismatch()
    axes: Axes = Axes()
    sweeps: dict[Name, OwnSweep] = {}
    training: TrainingSettings = TrainingSettings()
    search: SearchSettings = SearchSettings()
    bcrlb: BcrlbSettings = BcrlbSettings()
    matched_field: MatchedFieldSettings = MatchedFieldSettings()
    evaluation: EvaluationSettings = EvaluationSettings()

    def __hash__(self) -> int:
        return hash(self.model_dump_json(exclude={"sweeps"}))
