"""The provenance of any stored file."""

from pathlib import Path

from risloc.errors import RislocError
from risloc.store.chain import Chain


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
