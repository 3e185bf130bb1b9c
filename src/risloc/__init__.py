"""Locating a user in a scattering room with reconfigurable surfaces."""

import importlib
from typing import Any

# Loaded on first use, so that the command line and the Snakefile start without torch.
_HOMES = {
    "Action": "episode.method",
    "Briefing": "episode.method",
    "Dipoles": "physics.dipoles",
    "Estimate": "episode.method",
    "Lab": "lab",
    "Method": "episode.method",
    "Observation": "episode.method",
    "RislocError": "errors",
    "channel_matrix": "physics.dense",
    "fixed_design": "episode.protocol",
    "load_settings": "config.loading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'risloc' has no attribute {name!r}")
    return getattr(importlib.import_module(f"risloc.{_HOMES[name]}"), name)
