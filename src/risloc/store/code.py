"""Digests of source code: of its syntax, less comments and docstrings, in any Python version."""

import ast
import hashlib
import importlib.util
import json
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from risloc.errors import RislocError

SOURCE = Path(__file__).parents[2]
# What these hold reaches a job as settings or as input files, which have digests of their own.
PLUMBING = ("risloc.config", "risloc.plan", "risloc.store", "risloc.errors", "risloc.stages.task")
UNSTABLE_FIELDS = {"ctx", "is_lazy", "kind", "type_comment", "type_ignores"}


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
    if isinstance(node, ast.JoinedStr):
        return ["f", *syntax(node.values)]
    if not isinstance(node, ast.AST):
        return node
    fields = {
        name: syntax(value)
        for name, value in ast.iter_fields(node)
        if name not in UNSTABLE_FIELDS and value is not None and value != []
    }
    return [type(node).__name__, fields]


def _file(module: str) -> Path:
    """`module` is a dotted name in this package, or the path of a user's file."""
    if module.endswith(".py"):
        return Path(module)
    return SOURCE.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _read(module: str) -> tuple[str, frozenset[tuple[int, str]]]:
    """A module's digest, and the names that it imports, each with its number of leading dots."""
    try:
        tree = ast.parse(_file(module).read_bytes(), module)
    except OSError as error:
        raise RislocError(f"{module} can't be read: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        raise RislocError(f"{module} can't be read: {error}") from None
    imported = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {(0, alias.name) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            stem = f"{node.module}." if node.module else ""
            imported |= {
                (node.level, name)
                for name in (node.module, *(stem + a.name for a in node.names))
                if name
            }
    return digest_of(syntax(tree)), frozenset(imported)


@cache
def _imports(module: str, home: Path) -> list[str]:
    """The computing modules of this package that `module` imports, and the user's under `home`."""
    found = []
    for dots, name in _read(module)[1]:
        if name.startswith("risloc."):
            found += [] if name.startswith(PLUMBING) else [name]
        elif module.endswith(".py"):
            stem = Path(module + "/.." * dots) if dots else home
            for part in name.split("."):
                stem = Path(os.path.normpath(stem / part))
                found += [f"{stem.as_posix()}.py", f"{stem.as_posix()}/__init__.py"]
    return [name for name in found if _file(name).is_file()]


def module_digests(roots: Iterable[str]) -> dict[str, str]:
    """The digest of each of `roots` and of all that they import."""
    digests: dict[str, str] = {}
    pending = [(root, Path(root).parent) for root in roots]
    while pending:
        module, home = pending.pop()
        if module not in digests:
            digests[module] = _read(module)[0]
            pending += [(name, home) for name in _imports(module, home)]
    return digests


@cache
def code_digest(roots: tuple[str, ...]) -> str:
    return digest_of(module_digests(roots))[:16]


@cache
def load(module: str) -> ModuleType:
    """Imports a module of this package, or a user's file, which may import those beside it."""
    if not module.endswith(".py"):
        return importlib.import_module(module)
    _read(module)  # a missing file or bad syntax gets one line
    sys.path.append(str(Path(module).absolute().parent))
    spec = importlib.util.spec_from_file_location(f"own_{digest_of(module)[:8]}", module)
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    return sys.modules[spec.name]


def resolve(target: str) -> Any:
    """The object that "module:name" stands for."""
    module, name = target.split(":")
    if not hasattr(load(module), name):
        raise RislocError(f"{module} defines no {name}")
    return getattr(load(module), name)
