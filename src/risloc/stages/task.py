"""A running job's view of its order: its settings, its inputs, and where its results go."""

import hashlib
import os
import sys
import time
from functools import cached_property
from pathlib import Path
from typing import Any

import xarray as xr

from risloc.store.chain import FORMAT_VERSION, Chain, DamagedError, Record, software
from risloc.store.checkpoint import Checkpoint
from risloc.store.cube import read_cube, write_cube
from risloc.store.files import write_bytes
lazy from risloc.store.pdf import write_pdf

THREADS = 1  # results can depend on the thread count, so it never follows --cores
PROGRESS_SECONDS = 30


class Task:
    """`began` is the CPU time that its process had spent on other jobs."""

    def __init__(self, order: dict[str, Any], began: float = 0.0) -> None:
        self.order, self.began = order, began
        self.settings: dict[str, Any] = order["settings"]
        self.path = Path(order["outputs"][0])
        self.reported = time.monotonic()
        self.first_done: float | None = None
        self.software = software()
        self.ancestors: dict[str, Record] = {}
        self.inputs = {name: self._read(path) for name, path in order["inputs"].items()}
        self.companions: dict[str, str] = {}

    def open(self, path: str) -> tuple[xr.Dataset, Chain]:
        return read_cube(Path(path))

    def _read(self, path: str) -> xr.Dataset:
        cube, chain = self.open(path)
        if chain["root"] != path:
            raise DamagedError(Path(path), f"a copy of {chain['root']}")
        self.ancestors |= chain["records"]
        return cube

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.path, float(os.environ.get("RISLOC_CHECKPOINT_SECONDS", 60)))

    def say(self, text: str) -> None:
        print(f"{self.path.stem}: {text}", file=sys.stderr, flush=True)

    def progress(self, done: float, detail: str = "") -> None:
        """Reports now and then that the share `done` of the job is done."""
        now = time.monotonic()
        if self.first_done is None:
            self.first_done, self.first_time = done, now
        elif now - self.reported >= PROGRESS_SECONDS and done > self.first_done:
            left = (1 - done) * (now - self.first_time) / (done - self.first_done)
            self.say(f"{done:.0%}, {left / 60:.0f} min left{detail and '; '}{detail}")
            self.reported = now

    def write_companion(self, suffix: str, content: bytes) -> None:
        """A file that goes with the result, such as its CSV. The result records its digest."""
        write_bytes(self.path.with_suffix(suffix), content)
        self.companions[suffix] = hashlib.sha256(content).hexdigest()

    def _chain(self) -> Chain:
        order = self.order
        scene_seeds = [r["settings"].get("scene_seed") for r in (order, *self.ancestors.values())]
        record = {key: order[key] for key in ("rule", "digest", "settings", "code", "code_digest")}
        record |= self.software | {
            "seeds": {
                "scenes": next((seed for seed in scene_seeds if seed is not None), None),
                "training": self.settings.get("seed"),
            },
            "device": self.settings.get("device", "cpu"),
            "threads": THREADS,
            "seconds": round(self.checkpoint.cpu_seconds - self.began, 1),
            "inputs": {path: self.ancestors[path]["content"] for path in order["inputs"].values()},
            "companions": self.companions,
        }
        root = order["outputs"][0]
        return Chain(
            format_version=FORMAT_VERSION,
            root=root,
            records={root: record} | self.ancestors,
            request=order["request"],
        )

    def write_cube(self, cube: xr.Dataset) -> None:
        write_cube(self.path, cube, self._chain())

    def write_pdf(self, drawing: bytes) -> None:
        write_pdf(self.path, drawing, self._chain())
