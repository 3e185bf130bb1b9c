"""Digests of source code: of its syntax, less comments and docstrings, in any Python version."""

import ast
import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from risloc.errors import RislocError

SOURCE = Path(__file__).parents[2]
# What these hold reaches a job as settings or as input files, which have digests of their own.
PLUMBING = ("risloc.config", "risloc.plan", "risloc.store", "risloc.errors", "risloc.stages.task")
UNSTABLE_FIELDS = {"ctx", "kind", "type_comment", "type_ignores"}


def digest_of(value: Any) -> str:
    """SHA-256 of JSON data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _is_prose(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def syntax(node: Any) -> Any:
    """A syntax tree as JSON data. Empty fields are left out, since newer Pythons add some."""
    if isinstance(node, list):
        return [syntax(item) for item in node if not _is_prose(item)]
    if isinstance(node, ast.Constant):
        return repr(node.value).encode("unicode_escape").decode()
    if isinstance(node, ast.JoinedStr):  # Python 3.12 puts empty strings between the parts
        return ["f", *(syntax(part) for part in node.values if getattr(part, "value", None) != "")]
    if not isinstance(node, ast.AST):
        return node
    fields = {
        name: syntax(value)
        for name, value in ast.iter_fields(node)
        if name not in UNSTABLE_FIELDS and value is not None and value != []
    }
    return [type(node).__name__, fields]


def _file(module: str) -> Path:
    return SOURCE.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _read(module: str) -> tuple[str, frozenset[str]]:
    """A module's digest, and the computing modules of this package that it imports."""
    try:
        tree = ast.parse(_file(module).read_bytes())
    except (OSError, SyntaxError) as error:
        raise RislocError(f"{module} can't be read: {error}") from None
    imported = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            imported |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    ours = (name for name in imported if name.startswith("risloc.") and _file(name).is_file())
    return digest_of(syntax(tree)), frozenset(
        name for name in ours if not name.startswith(PLUMBING)
    )


def module_digests(roots: Iterable[str]) -> dict[str, str]:
    """The digest of each of `roots` and of all that they import."""
    digests: dict[str, str] = {}
    pending = list(roots)
    while pending:
        module = pending.pop()
        if module not in digests:
            digests[module], imported = _read(module)
            pending += imported
    return digests


@cache
def code_digest(roots: tuple[str, ...]) -> str:
    return digest_of(module_digests(roots))[:16]
