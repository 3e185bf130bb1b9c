"""Draws every published figure and verdict again from its cubes, and compares the numbers."""

import time
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from risloc.analysis.overview import overview
from risloc.errors import RislocError
from risloc.stages.task import Task
from risloc.store.chain import Chain, DamagedError
from risloc.store.code import code_digest, load
from risloc.store.cube import read_cube
from risloc.store.files import as_csv, write_bytes
from risloc.store.published import MANIFEST, PUBLISHED, REDRAWN, SUMMARY, read_manifest, unpacked

TOLERANCE = 2e-5  # relative; a CSV file has six digits


@cache
def _read(file: Path) -> tuple[xr.Dataset, Chain]:
    try:
        return read_cube(file)
    except DamagedError as error:
        raise RislocError(f"the published {file.name} is {error.state}") from None


class Redrawing(Task):
    """A job whose inputs lie elsewhere than their names say."""

    def open(self, path: str) -> tuple[xr.Dataset, Chain]:
        return _read(self.order["files"].get(path, Path(path)))


def _figure(stem: Path, orders: list[dict[str, Any]], shared: dict[str, Any]) -> None:
    """Runs a figure's jobs with today's code. Their results take the name `stem`."""
    renamed: dict[str, str] = {}
    for order in orders:
        path, code = order["outputs"][0], tuple(order["code"])
        inputs = {name: renamed.get(source, source) for name, source in order["inputs"].items()}
        renamed[path] = stem.as_posix() + Path(path).suffix
        new = {"inputs": inputs, "outputs": [renamed[path]], "code_digest": code_digest(code)}
        load(code[0]).run(Redrawing(order | shared | new, began=time.process_time()))


def _summary(path: Path, cubes: list[Path]) -> None:
    write_bytes(path, as_csv(overview(map(_read, cubes))))


def _same_numbers(first: Path, second: Path) -> bool:
    try:
        pd.testing.assert_frame_equal(
            pd.read_csv(first), pd.read_csv(second), rtol=TOLERANCE, atol=0, check_dtype=False
        )
    except AssertionError, ValueError:
        return False
    return True


def run(task: Task) -> None:
    presets = sorted(path.parent.name for path in PUBLISHED.glob(f"*/{MANIFEST}"))
    if not presets:
        raise RislocError(f"{PUBLISHED} holds no run; a clone of risloc has the published ones")
    tables: list[Path] = []
    work: list[Future[None]] = []
    with ExitStack() as stack, ProcessPoolExecutor(task.settings["processes"]) as pool:
        for preset in presets:
            manifest = read_manifest(PUBLISHED / preset)
            files = stack.enter_context(unpacked(PUBLISHED / preset))
            shared = {"files": files, "request": manifest["request"]}
            cubes = [files[path] for path in manifest["archived"]]
            work.append(pool.submit(_summary, REDRAWN / preset / SUMMARY, cubes))
            for name, orders in manifest["figures"].items():
                work.append(pool.submit(_figure, REDRAWN / preset / name, orders, shared))
            names = [SUMMARY, *manifest["shipped"].values()]
            tables += [Path(preset, name) for name in names if name.endswith(".csv")]
        for job in work:
            job.result()

    if differing := [
        PUBLISHED / t for t in tables if not _same_numbers(PUBLISHED / t, REDRAWN / t)
    ]:
        raise RislocError(f"the cubes don't give the numbers of {', '.join(map(str, differing))}")
    print(
        f"Redrew {len(work) - len(presets)} figures and verdicts under {REDRAWN}. "
        f"All {len(tables)} tables equal the published ones."
    )
