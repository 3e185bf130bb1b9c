"""The provenance of any stored file."""

import hashlib
from pathlib import Path

from risloc.errors import RislocError
from risloc.store.chain import Chain, Record
lazy from risloc.store import cube, pdf


def read_any_chain(path: Path, check: bool = False) -> Chain:
    """Of a PDF or a cube. With `check`, its content must match its recorded digest."""
    if path.suffix.lower() == ".pdf":
        return pdf.read_chain(path, check)
    if path.suffix.lower() == ".nc":
        return cube.read_chain(path, check)
    raise RislocError(
        f"{path}: provenance is in .pdf and .nc files; a CSV's `source` names its cubes"
    )


def companion_states(path: Path, record: Record) -> dict[str, str | None]:
    """By suffix, the fault of each file beside a result, or None if it is what was recorded."""

    def state(beside: Path, digest: str) -> str | None:
        if not beside.is_file():
            return "missing"
        return None if hashlib.sha256(beside.read_bytes()).hexdigest() == digest else "altered"

    companions = record["companions"].items()
    return {suffix: state(path.with_suffix(suffix), digest) for suffix, digest in companions}
