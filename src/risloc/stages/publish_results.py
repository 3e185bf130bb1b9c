"""Writes a published run."""

import json
from collections import defaultdict
from pathlib import Path

from risloc.analysis.overview import overview
from risloc.errors import RislocError
from risloc.stages.task import Task
from risloc.store.chain import FORMAT_VERSION, Chain, Record
from risloc.store.cube import read_cube
from risloc.store.files import as_csv, write_bytes
from risloc.store.published import ARCHIVE, MANIFEST, SUMMARY, Manifest, pack, read_manifest
from risloc.store.reading import companion_states, read_any_chain


def _core_hours(records: dict[str, Record]) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for record in records.values():
        seconds[record["rule"]] += record["seconds"]
    return {rule: round(total / 3600, 3) for rule, total in sorted(seconds.items())}


def _checked_chain(path: Path) -> Chain:
    chain = read_any_chain(path, check=True)
    states = companion_states(path, chain["records"][chain["root"]])
    faults = [f"{path.with_suffix(suffix)} is {state}" for suffix, state in states.items() if state]
    if faults:
        raise RislocError(f"{', and '.join(faults)}. Delete what is altered, and publish again.")
    return chain


def run(task: Task) -> None:
    folder, settings = task.path.parent, task.settings
    shipped, archived = settings["shipped"], settings["archived"]
    cubes = [read_cube(Path(path)) for path in archived]
    chains = [chain for _, chain in cubes] + [
        _checked_chain(Path(path)) for path in shipped if path.endswith((".nc", ".pdf"))
    ]
    records = {path: record for chain in chains for path, record in chain["records"].items()}
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        core_hours=_core_hours(records),
        commits=sorted({record["commit"] for record in records.values() if record["commit"]}),
        shipped=shipped,
        archived=archived,
        request=task.order["request"],
        figures=settings["figures"],
    )
    files = {name: Path(path).read_bytes() for path, name in shipped.items()}
    files |= {SUMMARY: as_csv(overview(cubes)), ARCHIVE: pack(archived)}
    files[MANIFEST] = json.dumps(manifest).encode()

    before = set(read_manifest(folder)["shipped"].values()) if task.path.exists() else set()
    for name, content in files.items():
        write_bytes(folder / name, content)
    stale = before - files.keys()
    for path in folder.rglob("*"):  # so that no name in a manifest reaches outside its folder
        if path.relative_to(folder).as_posix() in stale:
            path.unlink()
    size = sum(map(len, files.values())) / 1e6
    print(f"Published {', '.join(manifest['figures'])} in {folder}: {size:.1f} MB.")
