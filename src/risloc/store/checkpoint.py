"""A long job's progress, kept beside its result until the workflow has succeeded."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import xarray as xr

from risloc.store.chain import FORMAT_VERSION, Chain, DamagedError
from risloc.store.cube import as_variables, read_cube, write_cube

Arrays = dict[str, Any]


class Checkpoint:
    """Saves arrays at most once in `interval` seconds. Its path holds the job's digest."""

    def __init__(self, result: Path, interval: float) -> None:
        self.path = result.with_suffix(".checkpoint")
        self.interval = interval
        self.saved_at = time.monotonic()
        self.earlier_seconds = 0.0

    @property
    def cpu_seconds(self) -> float:
        """Of this process, and of those that it carries on from."""
        return self.earlier_seconds + time.process_time()

    def load(self) -> Arrays:
        """What was saved last; nothing, for a job that starts afresh."""
        if not self.path.exists():
            return {}
        try:
            cube, chain = read_cube(self.path)
        except DamagedError as error:
            print(f"{self.path} is {error.state}; starting afresh", file=sys.stderr)
            return {}
        self.earlier_seconds = chain["records"][chain["root"]]["seconds"]
        print(f"resuming from {self.path}", file=sys.stderr)
        return {str(name): variable.values for name, variable in cube.items()}

    def offer(self, state: Callable[[], Arrays]) -> None:
        if time.monotonic() - self.saved_at >= self.interval:
            name = self.path.name
            records = {name: {"seconds": self.cpu_seconds}}
            chain = Chain(format_version=FORMAT_VERSION, root=name, records=records, request={})
            write_cube(self.path, xr.Dataset(as_variables(state())), chain)
            self.saved_at = time.monotonic()
