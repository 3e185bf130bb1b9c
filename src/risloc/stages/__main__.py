"""Runs one job of the workflow: `python -m risloc.stages ORDER.json`."""

import importlib
import json
import os
import signal
import sys
from pathlib import Path

from risloc.errors import RislocError
from risloc.store.code import code_digest

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def run(order_file: Path) -> None:
    # The libraries read these as they load, so nothing numerical is imported before.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    from risloc.stages.task import Task

    order = json.loads(order_file.read_bytes())
    stage, *_ = (importlib.import_module(module) for module in order["code"])
    if code_digest(tuple(order["code"])) != order["code_digest"]:
        raise RislocError(
            f"the source has changed since {order['outputs'][0]} was planned; run snakemake again"
        )
    stage.run(Task(order))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files are removed
    try:
        run(Path(sys.argv[1]))
    except (RislocError, OSError) as error:
        sys.exit(f"risloc: {error}")
    except KeyboardInterrupt:
        sys.exit("risloc: interrupted; the same command carries on from the last checkpoint")
