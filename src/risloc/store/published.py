"""A published run: the folder `results/published/PRESET/`."""

import io
import json
import lzma
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict

from risloc.errors import RislocError
from risloc.store.chain import FORMAT_VERSION

PUBLISHED, REDRAWN = Path("results/published"), Path("figures/published")
MANIFEST, ARCHIVE, SUMMARY, WEIGHTS = "manifest.json", "cubes.tar.xz", "summary.csv", "weights"


class Manifest(TypedDict):
    """What a published run holds. A result goes by its path in the project that made it.

    Attributes:
        shipped: for each result that lies in the folder, its name there.
        archived: the results in the archive.
        figures: for each figure, the orders of the jobs that make it from those results, in turn.
        request: how the workflow was called.
        core_hours: by rule, of every job behind the run.
        commits: those that the jobs ran from.
    """

    format_version: int
    shipped: dict[str, str]
    archived: list[str]
    figures: dict[str, list[dict[str, Any]]]
    request: dict[str, Any]
    core_hours: dict[str, float]
    commits: list[str]


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format_version"]
    except ValueError, KeyError, TypeError:
        raise RislocError(f"{folder / MANIFEST} is damaged") from None
    if version > FORMAT_VERSION:
        raise RislocError(f"{folder} has format version {version}; upgrade risloc to read it")
    return manifest


def pack(paths: Iterable[str]) -> bytes:
    """One archive is a third the size of its cubes, which share their scenes and provenance."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz") as archive:
        for path in paths:
            member, content = tarfile.TarInfo(path), Path(path).read_bytes()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@contextmanager
def unpacked(folder: Path) -> Iterator[dict[str, Path]]:
    """Yields the file that stands for each result of the run."""
    manifest = read_manifest(folder)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with tarfile.open(folder / ARCHIVE, "r:xz") as archive:
                archive.extractall(scratch, filter="data")
        except tarfile.TarError, lzma.LZMAError, EOFError:
            raise RislocError(f"{folder / ARCHIVE} is damaged") from None
        loose = {path: folder / name for path, name in manifest["shipped"].items()}
        yield loose | {path: Path(scratch, path) for path in manifest["archived"]}
