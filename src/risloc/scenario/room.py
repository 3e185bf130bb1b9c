"""A scenario's room: the floor plan with its dipoles. Lengths are in [λ]."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

from risloc.config.settings import RoomSettings, ScenarioSettings
from risloc.errors import RislocError
from risloc.physics.dipoles import Layout, Real, inverse_polarizability
from risloc.scenario.floor import Floor, build_floor

MIN_SEPARATION = 0.08  # between static dipoles
MIN_GAP = 0.2  # between a mobile dipole and any other


@dataclass(frozen=True, eq=False)
class Room:
    """All that is fixed in a scenario."""

    floor: Floor
    scenario: ScenarioSettings
    layout: Layout

    def check_scenes(self, pose: Real, scatterers: Real) -> None:
        """Refuses poses [scene, 3] or SO centres [scene, SO, 2] where the fast channel isn't exact."""
        for name, centres, region in [
            ("UE", pose[:, :2], self.floor.ue_region),
            ("SO", scatterers, self.floor.scatterer_region),
        ]:
            if not shapely.dwithin(region, shapely.points(centres), 0.01).all():
                raise RislocError(
                    f"room.clearance: a scene's {name} stands outside the allowed region"
                )

    def probes(self) -> Real:
        """Points [point, 2] that outline the region where a mobile dipole can be."""
        region = self.floor.ue_region.buffer(_radius(self.layout.ue_shape)).union(
            self.floor.scatterer_region.buffer(_radius(self.layout.scatterer_shape))
        )
        rims = [
            shapely.line_interpolate_point(rim, np.arange(0, rim.length, 0.15))
            for inset in (0.0, 0.25)
            for rim in shapely.get_parts(region.buffer(-inset).boundary)
        ]
        return shapely.get_coordinates(np.concatenate(rims))


def _radius(shape: Real) -> float:
    return float(np.hypot(*shape.T).max())


def _array(count: int, spacing: float, direction: Real) -> Real:
    """A uniform linear array about the origin, [element, 2]."""
    return spacing * (np.arange(count) - (count - 1) / 2)[:, None] * direction


def _close_pairs(points: Real) -> Real:
    """Indices [2, pair] of the points that are closer than MIN_SEPARATION, the earlier first."""
    marks = shapely.points(points)
    pairs = shapely.STRtree(marks).query(marks, "dwithin", distance=MIN_SEPARATION)
    return pairs[:, pairs[0] < pairs[1]]


def _fence(floor: Floor) -> Real:
    """Dipoles along every wall. Where walls meet, they share one."""
    spacing = floor.settings.dipoles.wall.spacing
    points = np.concatenate(
        [
            np.linspace(start, end, max(1, round(np.hypot(*(end - start)) / spacing)) + 1)
            for start, end in floor.walls
        ]
    )
    return np.delete(points, _close_pairs(points)[1].astype(int), axis=0)


def _panel_sites(floor: Floor) -> Real:
    """Where panels go, [panel, 2]: as set; else left, right, top, bottom; else longest first."""
    room = floor.settings
    if room.panels is not None:
        return floor.scale * np.array(room.panels).reshape(-1, 2)
    sides = floor.walls[: len(set(room.outline))]
    middles = sides.mean(axis=1)
    x, y = middles.T
    order = [x.argmin(), x.argmax(), y.argmax(), y.argmin()]
    if len(sides) == len(set(order)) == 4:
        return middles[order]
    return middles[np.argsort(-np.hypot(*(sides[:, 1] - sides[:, 0]).T), kind="stable")]


def _nearest_wall(floor: Floor, site: Real) -> tuple[Real, Real, float]:
    """Its ends, in an order that doesn't depend on how it was given, and its distance."""
    distance = shapely.distance(shapely.linestrings(floor.walls), shapely.Point(site))
    start, end = sorted(floor.walls[distance.argmin()], key=lambda corner: tuple(corner.round(9)))
    return start, end, distance.min()


def _panel(floor: Floor, number: int, site: Real, count: int) -> Real:
    """`count` elements along the wall nearest to `site`, on the side of it where `site` lies."""
    ris = floor.settings.dipoles.ris
    start, end, distance = _nearest_wall(floor, site)
    length = np.hypot(*(end - start))
    along = (end - start) / length
    normal = np.array([-along[1], along[0]])
    offset = (site - start) @ along
    span = (count - 1) * ris.spacing
    if span / 2 > min(offset, length - offset) + 1e-9:
        raise RislocError(
            f"scenario.n_ris: panel {number + 1} has {count} elements and is {span:g} λ long, "
            f"which its wall of {length:.4g} λ can't hold at that place"
        )
    foot = start + offset * along
    sides = [s for s in (1, -1) if floor.interior.contains(shapely.Point(foot + 0.01 * s * normal))]
    if len(sides) == 2 and distance > 1e-9:
        sides = [np.sign((site - foot) @ normal)]
    if len(sides) != 1:
        raise RislocError(f"room.panels[{number}]: put the point on the side that the panel faces")
    elements = foot + sides[0] * ris.wall_gap * normal + _array(count, ris.spacing, along)
    if not shapely.contains_xy(floor.interior, elements).all():
        raise RislocError(f"scenario.n_ris: panel {number + 1} runs into another wall")
    return elements


def _ris_elements(floor: Floor, scenario: ScenarioSettings) -> Real:
    sites = _panel_sites(floor)
    if scenario.walls > len(sites):
        raise RislocError(f"scenario.walls: {scenario.walls} is more than the {len(sites)} panels")
    if scenario.n_ris < scenario.walls:
        raise RislocError(f"scenario.n_ris: {scenario.n_ris} can't cover {scenario.walls} walls")
    share, remainder = divmod(scenario.n_ris, scenario.walls)
    return np.concatenate(
        [_panel(floor, i, sites[i], share + (i < remainder)) for i in range(scenario.walls)]
    )


def _check_separations(floor: Floor, layout: Layout) -> None:
    """The Green's function is singular at zero distance, so no two dipoles may come close."""
    for pair in _close_pairs(layout.static).T.astype(int):
        keys = np.repeat(
            ["scenario.n_ris", "room.bs.position"],
            [layout.n_ports - len(layout.bs), len(layout.static)],
        )
        x, y = layout.static[pair[0]] / floor.scale
        raise RislocError(f"{keys[pair[0]]}: two dipoles coincide near ({x:.4g}, {y:.4g})")
    if not shapely.contains_xy(floor.interior, layout.bs).all():
        raise RislocError("room.bs.position: some of its antennas are outside the room")
    ue, scatterer = _radius(layout.ue_shape), _radius(layout.scatterer_shape)
    bs, panel = _radius(layout.bs - floor.bs_centre), floor.settings.dipoles.ris.wall_gap
    needed = {
        "ue_wall": ue + panel,
        "ue_bs": ue + bs,
        "scatterer_wall": scatterer + panel,
        "scatterer_scatterer": 2 * scatterer,
        "scatterer_antennas": scatterer + max(ue, bs),
    }
    for name, reach in needed.items():
        if getattr(floor.settings.clearance, name) < reach + MIN_GAP - 1e-9:
            raise RislocError(
                f"room.clearance.{name}: dipoles could touch; it must be {reach + MIN_GAP:.4g} or more"
            )


def check_space(floor: Floor, n_scatterers: int) -> None:
    """Wherever the UE and the other SOs stand, a fifth of the floor must be left for the last."""
    clearance = floor.settings.clearance
    taken = np.pi * (
        clearance.scatterer_antennas**2 + (n_scatterers - 1) * clearance.scatterer_scatterer**2
    )
    if taken > 0.8 * floor.scatterer_region.area:
        raise RislocError(f"scenario.n_scatterers: the room is too small for {n_scatterers} SOs")


@lru_cache(maxsize=256)
def build_room(room: RoomSettings, scenario: ScenarioSettings) -> Room:
    """The room of one scenario, or a RislocError that names the setting that can't work."""
    if scenario.n_sensors >= scenario.n_ris:
        raise RislocError(
            f"scenario.n_sensors: {scenario.n_sensors} must be less than n_ris, {scenario.n_ris}"
        )
    floor = build_floor(room)
    check_space(floor, scenario.n_scatterers)
    elements = _ris_elements(floor, scenario)
    sensors = (2 * np.arange(scenario.n_sensors) + 1) * scenario.n_ris // (2 * scenario.n_sensors)
    antenna, wall, ris = room.dipoles.antenna, room.dipoles.wall, room.dipoles.ris
    bs_axis = np.array([np.cos(room.bs.orientation), np.sin(room.bs.orientation)])
    wall_loss = 0.0 if room.reverberant else wall.gamma_loss
    layout = Layout(
        tunable=np.delete(elements, sensors, axis=0),
        sensors=elements[sensors],
        bs=floor.bs_centre + _array(room.bs.antennas, antenna.spacing, bs_axis),
        fence=_fence(floor),
        ue_shape=_array(room.ue.antennas, antenna.spacing, np.array([1.0, 0.0])),
        scatterer_shape=wall.spacing * np.array([[0.0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]),
        antenna_load=complex(
            inverse_polarizability(antenna.f_res, antenna.chi, antenna.gamma_loss)
        ),
        wall_load=complex(inverse_polarizability(wall.f_res, wall.chi, wall_loss)),
        ris_damping=float(inverse_polarizability(1.0, ris.chi, ris.gamma_loss).imag),
    )
    _check_separations(floor, layout)
    return Room(floor, scenario, layout)


def displaced(room: Room, distance: float) -> Room:
    """`room` with its outline `distance` further out, and each panel slid as far along its wall.

    Moving outward keeps every scene's clearances.
    """
    floor = room.floor
    grown = shapely.Polygon(floor.settings.outline).buffer(
        distance / floor.scale, join_style="mitre"
    )
    sites = []
    for site in _panel_sites(floor):
        start, end, _ = _nearest_wall(floor, site)
        sites.append(
            tuple((site + distance * (end - start) / np.hypot(*(end - start))) / floor.scale)
        )
    moved = {"outline": tuple(grown.exterior.coords[:-1]), "panels": tuple(sites)}
    try:
        return build_room(floor.settings.model_copy(update=moved), room.scenario)
    except RislocError as error:
        raise RislocError(f"mismatch.displacement: in the displaced room, {error}") from None
