"""netCDF cubes that carry their provenance and a digest of their own content."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, Literal

import numpy as np
lazy import netCDF4
lazy import xarray as xr

from risloc.errors import RislocError
from risloc.store.chain import FORMAT_VERSION, Chain, DamagedError, parse_chain
from risloc.store.files import atomic

# A cube is never open for writing under its own name, and locks fail on some cluster file systems.
os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")


def _open(path: Path, mode: Literal["r", "a"] = "r") -> Any:
    file = netCDF4.Dataset(path, mode)
    file.set_auto_maskandscale(False)
    return file


def _content_digest(file: Any) -> str:
    """Of names, dimensions, attributes and values: of all but the provenance."""

    def attributes(owner: Any) -> list[tuple[str, str]]:
        names = sorted(set(owner.ncattrs()) - {"provenance"})
        return [(name, json.dumps(np.asarray(owner.getncattr(name)).tolist())) for name in names]

    digest = hashlib.sha256(json.dumps(attributes(file)).encode())
    for name, variable in sorted(file.variables.items()):
        values = np.asarray(variable[...])
        digest.update(
            json.dumps([name, variable.dimensions, values.shape, attributes(variable)]).encode()
        )
        if values.dtype.kind in "OU":
            digest.update(json.dumps(values.tolist()).encode())
        else:
            digest.update(values.astype(values.dtype.newbyteorder("<")).tobytes())
    return digest.hexdigest()


def write_cube(path: Path, cube: xr.Dataset, chain: Chain) -> None:
    """Writes `cube`, and enters its content digest in the chain's own record."""
    with atomic(path) as partial:
        try:
            cube.assign_attrs(format_version=FORMAT_VERSION).to_netcdf(partial, engine="netcdf4")
            with _open(partial, "a") as file:
                chain["records"][chain["root"]]["content"] = _content_digest(file)
                file.provenance = json.dumps(chain)
        except (OSError, RuntimeError) as error:
            raise RislocError(f"{path} could not be written ({error}). Is the disk full?") from None


def read_chain(path: Path, check: bool = False) -> Chain:
    """A cube's provenance. With `check`, its content must match its recorded digest."""
    if not path.is_file():
        raise DamagedError(path, "missing")
    try:
        with _open(path) as file:
            text, content = file.provenance, _content_digest(file) if check else None
    except OSError, RuntimeError, AttributeError, UnicodeError:
        raise DamagedError(path, "damaged") from None
    chain = parse_chain(path, text)
    if check and content != chain["records"][chain["root"]]["content"]:
        raise DamagedError(path, "altered")
    return chain


def read_cube(path: Path) -> tuple[xr.Dataset, Chain]:
    """A whole cube, checked."""
    chain = read_chain(path, check=True)
    return xr.load_dataset(path, engine="netcdf4"), chain


def read_winner(path: Path) -> dict[str, Any]:
    """The hyperparameters that a search's cube names."""
    read_chain(path, check=True)
    with _open(path) as file:
        return json.loads(file.hyperparameters)


def as_variables(arrays: dict[str, Any]) -> dict[str, Any]:
    """Bare arrays, such as weights, as a cube's variables. A dimension is named for its array."""
    return {
        name: ([f"{name}.{axis}" for axis in range(np.ndim(value))], value)
        for name, value in arrays.items()
    }
