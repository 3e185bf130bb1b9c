"""`risloc room [CONFIG]`."""

import io
from argparse import Namespace
from pathlib import Path

import numpy as np
import shapely
import xarray as xr

from risloc.commands.settings import given_settings
from risloc.episode.effects import Effects, measure_effects
from risloc.episode.protocol import project
from risloc.figures import room_look
from risloc.figures.style import style
from risloc.lab import Lab
from risloc.physics.field import field_power, pixel_centres, pixel_edges
from risloc.plan.cost import announcement, unfinished
from risloc.plan.figures import Plan
from risloc.scenario.cubes import geometry_cube, scenes_cube
from risloc.scenario.scenes import Scenes, Stream, draw_phases, generator
from risloc.store.files import write_bytes

SCENES = 256
PIXEL, MOST_PIXELS = 0.125, 130_000
PICTURE = Path("figures/room.pdf")


def _decibels(share: float) -> float:
    return 10 * np.log10(max(share, 1e-20))


def _facts(lab: Lab, effects: Effects) -> list[str]:
    layout, snr_db = lab.room.layout, lab.settings.pilots.snr_db
    mobile = len(layout.ue_shape) + len(layout.scatterer_shape) * lab.room.scenario.n_scatterers
    ris = _decibels(effects.ris)
    lines = [
        f"Dipoles: {len(layout.static) + mobile:,} ({len(layout.fence):,} in walls, "
        f"{lab.room.scenario.n_ris:,} in the RIS, {len(layout.bs)} at the BS, {mobile} mobile)",
        f"Direct path: {effects.direct:.0%} of the power; {effects.line_of_sight:.0%} of UEs see the BS",
        f"The RIS moves the channel by {ris:.1f} dB ({lab.settings.pilots.ris_states} states)",
        f"The SOs move the channel by {_decibels(effects.scatterers):.1f} dB",
        f"The noise lies at {0 - snr_db:.1f} dB",
    ]
    return lines + ["Warning: the RIS's effect lies below the noise."] * bool(ris < -snr_db)


def _picture(lab: Lab, scenes: Scenes, rng: np.random.Generator) -> xr.Dataset:
    room, channel = lab.room, lab.channel
    low, high = np.reshape(room.floor.interior.bounds, (2, 2))
    pixel = max(PIXEL, np.sqrt(np.prod(high - low) / MOST_PIXELS))
    x, y = pixel_centres(pixel_edges(room.floor.interior.bounds, pixel))
    state, beam = (
        channel.tensor(draw_phases(rng, 1, len(g))) for g in (room.layout.tunable, room.layout.bs)
    )
    mobile = channel.mobile(scenes.pose[:1], scenes.scatterers[:1])[0]
    (power,) = field_power(channel, mobile, project(state, room, lab.settings.pilots), beam, x, y)
    inside = shapely.contains_xy(room.floor.interior, x[:, None], y)
    field_db = np.where(inside, 10 * np.log10(power / power[inside].mean()), np.nan)
    return (
        xr.merge([geometry_cube(room), scenes_cube(scenes, 0)])
        .assign_coords(x=x, y=y)
        .assign(
            field_db=(("frame", "x", "y"), field_db[None]),
            ue_region=(("x", "y"), shapely.contains_xy(room.floor.ue_region, x[:, None], y)),
        )
    )


def run(arguments: Namespace) -> int:
    arguments.configfile = arguments.files + arguments.configfile
    settings = given_settings(arguments)
    lab = Lab(settings.model_copy(update={"device": "cpu"}), tabulate=False)
    scenes, rng = lab.scenes(SCENES, Stream.VALIDATION), generator(0, Stream.CALIBRATION, 4)
    print(
        "\n".join(_facts(lab, measure_effects(lab.room, lab.channel, settings.pilots, scenes, rng)))
    )
    with style():
        figure = room_look.draw(_picture(lab, scenes, rng))
        for kind in ("pdf", "png"):
            figure.savefig(drawing := io.BytesIO(), format=kind, dpi=200)
            write_bytes(PICTURE.with_suffix(f".{kind}"), drawing.getvalue())
    print(f"Drew {PICTURE}, and a PNG beside it.", flush=True)

    plan = Plan(settings)
    for name in (*settings.sweeps, "all"):
        jobs = unfinished([plan.figure(figure) for figure in plan.groups.get(name, [name])])
        print(f"{'Every figure' if name == 'all' else name}: {announcement(jobs, settings.preset)}")
    return 0
