"""Reads settings as people type them, and turns each mistake into one line that names the key."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from risloc.config.settings import OwnSweep, Settings
from risloc.errors import RislocError

PRESETS = Path(__file__).parents[1] / "workflow" / "presets"
MAX_FILE_BYTES = 1_000_000

Layer = Path | str | Mapping[str, Any]


def read_yaml(path: Path) -> Mapping[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise RislocError(f"{path.name}: a settings file may hold {MAX_FILE_BYTES:,} bytes")
        values = YAML(typ="safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise RislocError(f"{path}: {error.strerror}") from None
    except MarkedYAMLError as error:
        problem = str(error.problem).split(" with value")[0].replace("found duplicate", "repeated")
        raise RislocError(f"{path.name}, line {error.problem_mark.line + 1}: {problem}") from None
    except YAMLError:
        raise RislocError(f"{path.name}: it is not plain text; save it as UTF-8") from None
    if values is not None and not isinstance(values, dict):
        raise RislocError(f"{path.name}: expected lines of the form `key: value`")
    return values or {}


def merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """`over` laid on `base`: sections merge, and lists replace. An empty section changes nothing."""
    merged = dict(base)
    for key, value in over.items():
        if isinstance(merged.get(key), Mapping) and isinstance(value, Mapping | None):
            merged[key] = merge(merged[key], value or {})
        else:
            merged[key] = value
    return merged


def nest(dotted: Mapping[str, Any]) -> dict[str, Any]:
    """{"a.b": 1} as {"a": {"b": 1}}."""
    nested: dict[str, Any] = {}
    for key, value in dotted.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        nested = merge(nested, value)
    return nested


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The inverse of `nest`."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def read_entries(texts: Iterable[str]) -> dict[str, Any]:
    """The values of `--config KEY=VALUE…`."""
    values: dict[str, Any] = {}
    for text in texts:
        key, equals, value = text.partition("=")
        try:
            entry = {key: YAML(typ="safe", pure=True).load(value)}
        except DuplicateKeyError:
            raise RislocError(f"--config: a key is repeated in {text}") from None
        except YAMLError:
            equals = ""
        if not equals:
            raise RislocError(f"--config: expected KEY=VALUE with a YAML value, not {text}")
        if repeated := flatten(values).keys() & flatten(entry).keys():
            raise RislocError(f"--config: repeated key {min(repeated)}")
        values = merge(values, entry)
    return values


def valid_keys(model: type[BaseModel] = Settings, prefix: str = "") -> list[str]:
    keys = []
    for name, field in model.model_fields.items():
        keys.append(prefix + name)
        if isinstance(field.default, BaseModel):
            keys += valid_keys(type(field.default), f"{prefix}{name}.")
    return keys


def nearest(word: str, choices: Iterable[str]) -> str:
    return difflib.get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def nearest_key(key: str) -> str:
    """The right name in another section comes before a like name in the same one."""
    in_sweep = key.startswith("sweeps.")
    valid = valid_keys(OwnSweep, key.rpartition(".")[0] + ".") if in_sweep else valid_keys()
    namesakes = [other for other in valid if other.split(".")[-1] == key.split(".")[-1]]
    return key if key in valid else next(iter(namesakes), nearest(key, valid))


def validate(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as errors:
        error = errors.errors()[0]
    key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in error["loc"]).lstrip(".")
    if error["type"] == "extra_forbidden":
        closest = nearest_key(key)
        hint = "; write it as a section, not with a dot" if closest == key else ""
        raise RislocError(f"{key}: unknown key; the nearest valid one is {closest}{hint}")
    if error["type"] == "missing":
        raise RislocError(f"{key}: it is missing")
    if error["type"] in ("model_type", "dict_type"):
        raise RislocError(f"{key}: should be a section of `key: value` lines")
    problem = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    given = f"{error['input']!r:.60}" if isinstance(error["input"], str | int | float) else "that"
    given = "empty" if error["input"] is None else given
    raise RislocError(f"{key}: {problem}, not {given}")


def load_settings(*overrides: Layer, base: Path | str | None = None) -> Settings:
    """The defaults, under the file `base`, under the preset, under each override in turn.

    An override is a YAML file's path, or nested values.
    """
    values = merge(Settings().model_dump(), read_yaml(Path(base)) if base else {})
    layers = [
        layer if isinstance(layer, Mapping) else read_yaml(Path(layer)) for layer in overrides
    ]
    preset = [layer["preset"] for layer in (values, *layers) if "preset" in layer][-1]
    if preset in get_args(Settings.model_fields["preset"].annotation):
        layers.insert(0, read_yaml(PRESETS / f"{preset}.yaml"))
    for layer in layers:
        values = merge(values, layer)
    return validate(values)


def changed(settings: Settings, dotted: Mapping[str, Any]) -> Settings:
    """`settings` with the values of some dotted keys replaced."""
    return validate(merge(settings.model_dump(), nest(dotted)))
