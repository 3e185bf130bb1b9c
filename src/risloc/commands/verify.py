"""Checks a file's chain against the project on disk."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from risloc.config.loading import flatten
from risloc.errors import RislocError
from risloc.plan.figures import Plan
from risloc.plan.job import ancestry
from risloc.plan.request import replay
from risloc.store.chain import Chain, DamagedError, Record
from risloc.store.code import code_digest
from risloc.store.published import MANIFEST, PUBLISHED, REDRAWN, unpacked
from risloc.store.reading import companion_states, read_any_chain


@dataclass
class Findings:
    """`faults` gives the state of each file that isn't what the chain recorded."""

    checked: int = 0
    faults: dict[str, str] = field(default_factory=dict)
    not_shipped: list[str] = field(default_factory=list)
    moved_on: list[str] = field(default_factory=list)


def _state(path: Path, record: Record) -> str | None:
    try:
        chain = read_any_chain(path, check=True)
    except DamagedError as error:
        return error.state
    except RislocError:
        return "damaged"
    own = chain["records"][chain["root"]]
    return None if all(own[key] == record[key] for key in ("content", "digest")) else "altered"


def _code_changes(chain: Chain) -> list[str]:
    def is_current(record: Record) -> bool:
        try:
            return code_digest(tuple(record["code"])) == record["code_digest"]
        except RislocError:
            return False

    rules = sorted(
        {record["rule"] for record in chain["records"].values() if not is_current(record)}
    )
    return [f"the code of {', '.join(rules)} has changed"] if rules else []


def _settings_changes(chain: Chain) -> list[str]:
    try:
        settings = replay(Path(), chain["request"])
        then, now = flatten(chain["request"]["settings"]), flatten(settings.model_dump(mode="json"))
        changes = [
            f"{k} was {then[k]}, and is {now[k]}" for k in then if then[k] != now.get(k, then[k])
        ]
        if changes:
            plan = Plan(settings)
            if chain["root"] not in ancestry([plan.figure(name) for name in plan.reachable()]):
                return [f"the settings have changed: {change}" for change in changes]
    except RislocError as error:
        return [f"the settings have changed: {error}"]
    return []


def _published_run(root: Path, file: Path) -> Path | None:
    """The run that `file` is a part of, or was redrawn from."""
    for folder in file.resolve().parents:
        if folder.parent.name == PUBLISHED.name:
            runs = (folder, root / PUBLISHED / folder.name)
            return next((run for run in runs if (run / MANIFEST).exists()), None)
    return None


def verify(file: Path, chain: Chain) -> Findings:
    """The project is the nearest folder above `file` with a Snakefile, or else the current one."""
    above = file.absolute().parents
    root = next((folder for folder in above if (folder / "Snakefile").exists()), Path())
    with contextlib.chdir(root):  # users' own methods are named from there
        findings = Findings(moved_on=_code_changes(chain) + _settings_changes(chain))

    def check(name: str, path: Path, record: Record, optional: bool = False) -> None:
        states = {name: _state(path, record)}
        for suffix, state in companion_states(path, record).items():
            if not (optional and state == "missing"):
                states[str(Path(name).with_suffix(suffix))] = state
        findings.checked += len(states)
        findings.faults |= {name: state for name, state in states.items() if state}

    run = _published_run(root, file)
    check(str(file), file, chain["records"][chain["root"]], optional=run is None)
    with contextlib.ExitStack() as stack:
        shipped = stack.enter_context(unpacked(run)) if run else {}
        for name, record in chain["records"].items():
            path = shipped.get(name, root / name)
            if run and name not in shipped and not Path(name).is_relative_to(REDRAWN):
                findings.not_shipped.append(name)
            elif path.resolve() != file.resolve():
                check(name, path, record)
    return findings
