"""Writing so that no interruption leaves a file that passes for finished."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import pandas as pd

_partials: set[Path] = set()


def discard_partials() -> None:
    """Removes the files that this process has begun and not finished."""
    while _partials:
        _partials.pop().unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which takes the name `path` once it is safely on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    _partials.add(partial)
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
        _partials.discard(partial)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(content)


def as_csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, float_format="%.6g").encode()
