"""Copies built files to their fixed names: `python -m risloc.stages.place SOURCE… TARGET…`."""

import sys
from pathlib import Path

from risloc.store.files import write_bytes

if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[1:]]
    for source, target in zip(paths[: len(paths) // 2], paths[len(paths) // 2 :], strict=True):
        write_bytes(target, source.read_bytes())
