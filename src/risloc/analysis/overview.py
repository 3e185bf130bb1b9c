"""Every evaluation's metrics, as one table."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import xarray as xr

from risloc.analysis.metrics import METRICS
from risloc.config.settings import RoomSettings
from risloc.store.chain import Chain, input_record

COORDINATES = ["room", "walls", "n_ris", "n_scatterers", "n_sensors", "method", "frames", "snr_db"]
FIRST_METRICS = [
    "position_rmse",
    "position_median",
    "within_half_wavelength",
    "orientation_rmse",
    "scatterer_rmse",
    "scatterers_within_wavelength",
]


def _room_name(room: dict[str, Any], mismatch: dict[str, float]) -> str:
    """Such as `paper`, `reverberant`, `own` or `paper+displacement=0.05`."""
    if RoomSettings(**room | {"reverberant": False}) == RoomSettings():
        name = "reverberant" if room["reverberant"] else "paper"
    else:
        name = "own_reverberant" if room["reverberant"] else "own"
    return name + "".join(f"+{key}={value:g}" for key, value in mismatch.items() if value)


def overview(results: Iterable[tuple[xr.Dataset, Chain]]) -> pd.DataFrame:
    """A row for each evaluation among `results`, and each of its numbers of frames."""
    rows = []
    for cube, chain in results:
        record = chain["records"][chain["root"]]
        if record["rule"] != "evaluate_method":
            continue
        settings, dataset = record["settings"], input_record(chain, "generate_dataset")["settings"]
        for frames in cube.frames.values:
            cut = cube.sel(frames=frames)
            rows.append(
                dataset["scenario"]
                | {name: metric.statistic(metric.values(cut)) for name, metric in METRICS.items()}
                | {
                    "room": _room_name(dataset["room"], settings["mismatch"]),
                    "method": settings["method"]["name"],
                    "frames": frames,
                    "snr_db": settings["pilots"]["snr_db"],
                    "episodes": cube.sizes["episode"],
                    "source": chain["root"],
                }
            )
    columns = [*COORDINATES, "episodes", *dict.fromkeys([*FIRST_METRICS, *METRICS]), "source"]
    return pd.DataFrame(rows)[columns].sort_values([*COORDINATES, "source"])
