"""A room's floor plan: its walls, and where things may stand. Lengths are in [λ]."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import ArrayLike

from risloc.config.settings import RoomSettings
from risloc.errors import RislocError
from risloc.physics.dipoles import Real

SPEED_OF_LIGHT = 0.299792458  # [m/ns]
MAX_DIPOLES = 6000
UE_LATTICE = 0.5  # [λ]


@dataclass(frozen=True, eq=False)
class Floor:
    """What all scenarios of a room share.

    Attributes:
        walls: segments [wall, end, 2] of the outline, the inner walls and the obstacles.
        interior: the floor inside the outline, less the obstacles.
        bs_centre: [2].
        ue_region, scatterer_region: where a centre may stand.
        scale: wavelengths a unit of the settings' coordinates.
    """

    settings: RoomSettings
    walls: Real
    interior: shapely.Geometry
    bs_centre: Real
    ue_region: shapely.Geometry
    scatterer_region: shapely.Geometry
    scale: float


def _polygon(key: str, corners: ArrayLike, scale: float) -> shapely.Polygon:
    polygon = shapely.Polygon(scale * np.array(corners))
    if not polygon.is_valid or polygon.area == 0:
        raise RislocError(f"{key}: its sides cross each other, or it encloses nothing")
    return polygon


def _barriers(room: RoomSettings, outline: shapely.Polygon, scale: float) -> list[shapely.Geometry]:
    """Inner walls and obstacles. They may touch each other and the outline, but not cross."""
    named = {
        f"room.inner_walls[{i}]": shapely.LineString(scale * np.array(corners))
        for i, corners in enumerate(room.inner_walls)
    }
    for i, corners in enumerate(room.obstacles):
        named[f"room.obstacles[{i}]"] = _polygon(f"room.obstacles[{i}]", corners, scale)
    roomy = outline.buffer(1e-6)
    for key, shape in named.items():
        if not shape.is_simple or shape.length == 0:
            raise RislocError(f"{key}: it crosses itself, or has no length")
        if not roomy.covers(shape):
            raise RislocError(f"{key}: it crosses room.outline, or lies outside it")
        for other_key, other in named.items():
            if other_key != key and shape.relate_pattern(other, "T********"):
                raise RislocError(f"{key}: it crosses or overlaps {other_key}")
    return list(named.values())


def _holds_a_site(region: shapely.Geometry) -> bool:
    low, high = np.reshape(region.bounds, (2, 2)) / UE_LATTICE
    x, y = (UE_LATTICE * np.arange(np.ceil(a), b) for a, b in zip(low, high, strict=True))
    return bool(shapely.contains_xy(region, x[:, None], y).any())


@lru_cache(maxsize=64)
def build_floor(room: RoomSettings) -> Floor:
    """The floor plan of `room`, or a RislocError that names the setting that can't work."""
    scale = room.carrier_ghz / SPEED_OF_LIGHT if room.carrier_ghz else 1.0
    outline = _polygon("room.outline", room.outline, scale)
    barriers = _barriers(room, outline, scale)
    lines = [s.exterior if isinstance(s, shapely.Polygon) else s for s in [outline, *barriers]]
    walls = np.array(
        [ends for line in lines for ends in pairwise(line.coords) if ends[0] != ends[1]]
    )
    count = sum(line.length for line in lines) / room.dipoles.wall.spacing
    if count > MAX_DIPOLES:
        raise RislocError(
            f"room.outline: the walls need {count:,.0f} dipoles; the limit is {MAX_DIPOLES:,}"
        )

    interior = outline.difference(shapely.union_all([s for s in barriers if s.area]))
    wall_lines = shapely.MultiLineString(list(walls))
    bs = shapely.Point(scale * np.array(room.bs.position))
    if not interior.contains(bs):
        raise RislocError(f"room.bs.position: {list(room.bs.position)} is outside the room")

    def clear_of(wall: float, base_station: float) -> shapely.Geometry:
        return interior.difference(wall_lines.buffer(wall, 32)).difference(
            bs.buffer(base_station, 64)
        )

    clearance = room.clearance
    ue_region = clear_of(clearance.ue_wall, clearance.ue_bs)
    if room.ue.region is not None:
        ue_region = ue_region.intersection(_polygon("room.ue.region", room.ue.region, scale))
    if ue_region.area < 1:
        key = "room.outline" if room.ue.region is None else "room.ue.region"
        raise RislocError(f"{key}: it leaves the UE less than 1 λ² within room.clearance")
    if room.ue.placement == "lattice" and not _holds_a_site(ue_region):
        raise RislocError(
            "room.ue.placement: no multiple of λ/2 lies in the UE's region; use continuous"
        )
    scatterer_region = clear_of(clearance.scatterer_wall, clearance.scatterer_antennas)
    shapely.prepare([ue_region, scatterer_region])
    return Floor(room, walls, interior, np.array(bs.coords[0]), ue_region, scatterer_region, scale)
