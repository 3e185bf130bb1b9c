"""Provenance: a record for each result, and the chain of records behind a file."""

import json
import platform
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any, TypedDict

from risloc.errors import RislocError
from risloc.store.code import SOURCE

FORMAT_VERSION = 1
PACKAGES = (
    "matplotlib",
    "netCDF4",
    "numba",
    "numpy",
    "optuna",
    "scipy",
    "seaborn",
    "shapely",
    "snakemake",
    "torch",
    "xarray",
)

Record = dict[str, Any]


class Chain(TypedDict):
    """A file's provenance.

    Attributes:
        root: the file's own path, from the project's root.
        records: its record and all its ancestors', by path.
        request: how the workflow was called: its layers of settings, and what they came to.
    """

    format_version: int
    root: str
    records: dict[str, Record]
    request: dict[str, Any]


class DamagedError(RislocError):
    """A stored file that can't be read, or whose content isn't what it recorded."""

    def __init__(self, path: Path, state: str) -> None:
        advice = "Rebuild it: delete it, and run snakemake with it as the target."
        super().__init__(f"{path} is {state}. {advice}")
        self.state = state


def parse_chain(path: Path, text: str | bytes) -> Chain:
    try:
        chain = json.loads(text)
        version = chain["format_version"]
        chain["records"][chain["root"]]["content"]
    except ValueError, KeyError, TypeError:
        raise DamagedError(path, "damaged") from None
    if version > FORMAT_VERSION:
        raise RislocError(f"{path} has format version {version}; upgrade risloc to read it")
    return chain


def input_record(chain: Chain, rule: str) -> Record:
    """The record of the file's own input that `rule` made."""
    inputs = (chain["records"][path] for path in chain["records"][chain["root"]]["inputs"])
    return next(record for record in inputs if record["rule"] == rule)


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(SOURCE.parent), *arguments]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    except FileNotFoundError:
        return ""


def software() -> Record:
    """The versions in use. The commit is the checkout's, or the one that pip installed from."""
    distribution = metadata.distribution("risloc")
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    commit, dirty = origin.get("vcs_info", {}).get("commit_id"), None
    if (SOURCE.parent / ".git").exists() and (
        commit := _git("rev-parse", "-q", "--verify", "HEAD")
    ):
        dirty = bool(_git("status", "--porcelain", "--", ":!results"))
    return {
        "version": distribution.version,
        "commit": commit or None,
        "dirty": dirty,
        "packages": {"python": platform.python_version()}
        | {name: metadata.version(name) for name in PACKAGES},
    }
