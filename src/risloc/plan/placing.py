"""What the rules that copy a built figure to its name under figures/ ask of the plan."""

import filecmp
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from risloc.plan.job import Job
from risloc.plan.session import SCRATCH, Session
from risloc.store.files import write_bytes


def _differs(source: Path, copy: Path) -> bool:
    return copy.exists() and not (source.exists() and filecmp.cmp(source, copy, shallow=False))


def _newer_marker(name: str, copies: list[Path]) -> str:
    """Snakemake runs a rule whose input has new content, and is newer than its outputs."""
    marker = SCRATCH / "stale" / name
    write_bytes(marker, str(time.time_ns()).encode())
    now = marker.stat().st_mtime
    for copy in copies:
        if copy.exists() and copy.stat().st_mtime >= now:  # from a clock that runs ahead
            os.utime(copy, (now, now - 2))
    return str(marker)


class Placing:
    python = sys.executable

    def __init__(self, session: Session) -> None:
        self.session = session

    def pattern(self, sweeps: bool) -> str:
        """Matches the names of the figures that have a CSV file, or of those that have none."""
        figures = (name for name in self.session.names if name != "claims")
        return "|".join(n for n in figures if (n in self.session.plan.sweeps) == sweeps) or "(?!)"

    def _built(self, name: str) -> Job:
        return next(job for job in self.session.goals if job is self.session.plan.figure(name))

    def sources(self, *suffixes: str) -> Callable[[Any], dict[str, Any]]:
        """The files to copy to figures/, and a fresh marker if what lies there differs."""

        def of(wildcards: Any) -> dict[str, Any]:
            built = Path(self._built(wildcards.figure).path)
            pairs = [
                (built.with_suffix(s), Path(f"figures/{wildcards.figure}{s}")) for s in suffixes
            ]
            inputs: dict[str, Any] = {"built": [ancient(str(source)) for source, _ in pairs]}
            if any(_differs(source, copy) for source, copy in pairs):
                inputs["stale"] = _newer_marker(wildcards.figure, [copy for _, copy in pairs])
            return inputs

        return of

    def caption(self, wildcards: Any) -> str:
        name = wildcards.figure
        return f"{self.session.plan.captions[name]} {self._built(name).settings['note']}".strip()
