"""The provenance of any stored file."""

import hashlib
from pathlib import Path

from risloc.errors import RislocError
from risloc.store.chain import Chain, Record


def read_any_chain(path: Path, check: bool = False) -> Chain:
    """Of a PDF or a cube. With `check`, its content must match its recorded digest."""
    if path.suffix.lower() == ".pdf":
        from risloc.store.pdf import read_chain
    elif path.suffix.lower() == ".nc":
        from risloc.store.cube import read_chain
    else:
        raise RislocError(
            f"{path}: provenance is in .pdf and .nc files; a CSV's `source` names its cubes"
        )
    return read_chain(path, check)


def companion_faults(path: Path, record: Record) -> dict[str, str]:
    """By suffix, the state of each file beside a result that isn't what it recorded."""
    faults = {}
    for suffix, digest in record["companions"].items():
        beside = path.with_suffix(suffix)
        if not beside.is_file():
            faults[suffix] = "missing"
        elif hashlib.sha256(beside.read_bytes()).hexdigest() != digest:
            faults[suffix] = "altered"
    return faults
