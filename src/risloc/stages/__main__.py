"""Runs one job of the workflow: `python -m risloc.stages ORDER.json`."""

import gc
import json
import os
import signal
import sys
from pathlib import Path

from risloc.errors import RislocError
from risloc.store.code import code_digest, load
from risloc.store.files import discard_partials
from risloc.threads import use_one_thread
lazy from risloc.stages.task import Task


def run(order_file: Path) -> None:
    use_one_thread()
    gc.disable()  # the libraries' millions of objects are never garbage
    order = json.loads(order_file.read_bytes())
    stage, *_ = (load(module) for module in order["code"])
    gc.freeze()
    gc.enable()
    if code_digest(tuple(order["code"])) != order["code_digest"]:
        raise RislocError(
            f"the source has changed since {order['outputs'][0]} was planned; run snakemake again"
        )
    stage.run(Task(order))


def _stop(*_: object) -> None:
    """Leaves at once: an exception at an arbitrary point can deadlock on a netCDF lock."""
    discard_partials()
    os.write(2, b"risloc: interrupted; the same command carries on from the last checkpoint\n")
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, _stop)
    signal.signal(signal.SIGTERM, _stop)
    try:
        run(Path(sys.argv[1]))
    except (RislocError, OSError) as error:
        sys.exit(f"risloc: {error}")
