"""How the workflow was called, in a form that can be stored and resolved again."""

from pathlib import Path
from typing import Any

from risloc.config.loading import Layer, load_settings, read_yaml
from risloc.config.settings import Settings

BASE_FILE = "config.yaml"


def project_settings(root: Path, layers: list[Layer]) -> Settings:
    """The settings of the project at `root`, with `layers` laid over its preset."""
    base = root / BASE_FILE
    return load_settings(*layers, base=base if base.exists() else None)


def describe(root: Path, layers: list[Layer], settings: Settings) -> dict[str, Any]:
    """A file inside the project is kept by name; any other layer by its values."""
    stored = []
    for layer in layers:
        if isinstance(layer, Path) and layer.resolve().is_relative_to(root.resolve()):
            stored.append({"file": layer.resolve().relative_to(root.resolve()).as_posix()})
        else:
            stored.append({"values": read_yaml(layer) if isinstance(layer, Path) else layer})  # type: ignore[dict-item]
    return {"layers": stored, "settings": settings.model_dump(mode="json")}


def replay(root: Path, request: dict[str, Any]) -> Settings:
    """What the same call would come to now."""
    layers = [
        root / layer["file"] if "file" in layer else layer["values"] for layer in request["layers"]
    ]
    return project_settings(root, layers)
