"""`risloc provenance FILE`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from risloc.errors import RislocError
from risloc.store.chain import Chain, Record
from risloc.store.reading import read_any_chain
lazy from risloc.commands.verify import verify

TABLES = {"rows", "points", "panels", "series", "methods"}  # long; --json has them


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{key}={{{_pairs(value)}}}" if isinstance(value, dict) else f"{key}={value}"
        for key, value in values.items()
        if key not in TABLES and value not in ("", {})
    )


def _software(record: Record) -> str:
    commit = f"commit {record['commit']}" if record["commit"] else "commit unknown"
    state = {True: " (with uncommitted changes)", False: " (clean)", None: ""}[record["dirty"]]
    packages = ", ".join(f"{name} {version}" for name, version in record["packages"].items())
    return f"risloc {record['version']}, {commit}{state}; {packages}"


def tree(chain: Chain) -> Iterator[str]:
    """Each result stands once in full. Its software is named where it differs from its parent's."""
    shown: set[str] = set()

    def lines(path: str, head: str, indent: str, parent_software: str) -> Iterator[str]:
        if path in shown:
            yield f"{head}{path} (above)"
            return
        shown.add(path)
        record = chain["records"][path]
        software, inputs = _software(record), list(record["inputs"])
        seeds = _pairs({name: seed for name, seed in record["seeds"].items() if seed is not None})
        details = [
            f"{record['rule']}: code {record['code_digest']}, content {record['content'][:16]}, "
            f"{record['device']}, {record['threads']} thread, {record['seconds']} s",
            software if software != parent_software else "",
            seeds and f"seeds: {seeds}",
            (settings := _pairs(record["settings"])) and f"settings: {settings}",
        ]
        yield head + path
        yield from (f"{indent}{'|' if inputs else ' '}   {detail}" for detail in details if detail)
        for source in inputs:
            last = source == inputs[-1]
            branch, below = ("`-- ", "    ") if last else ("|-- ", "|   ")
            yield from lines(source, indent + branch, indent + below, software)

    return lines(chain["root"], "", "", "")


def run(arguments: Namespace) -> int:
    if not arguments.file.is_file():
        raise RislocError(f"{arguments.file}: no such file")
    chain = read_any_chain(arguments.file)
    if not arguments.verify:
        print(json.dumps(chain, indent=1) if arguments.json else "\n".join(tree(chain)))
        return 0

    findings = verify(arguments.file, chain)
    if arguments.json:
        print(json.dumps({**chain, "verification": asdict(findings)}, indent=1))
    else:
        lines = [f"not shipped: {name}" for name in findings.not_shipped]
        lines += [f"moved on: {change}" for change in findings.moved_on]
        lines += [f"{state}: {name}" for name, state in findings.faults.items()]
        intact = findings.checked - len(findings.faults)
        absent = f" {len(findings.not_shipped)} were not shipped." if findings.not_shipped else ""
        lines.append(f"{intact} of {findings.checked} files match their records.{absent}")
        print("\n".join(lines))
    return int(bool(findings.faults))
