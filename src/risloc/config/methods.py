"""The methods by name. Nothing here imports them, so planning needs no torch."""

from dataclasses import dataclass, field
from typing import Any

from risloc.config.loading import nearest
from risloc.errors import RislocError


@dataclass(frozen=True)
class MethodEntry:
    """How to build a method, and how the workflow treats it.

    Attributes:
        target: "module:Class".
        options: arguments of the class, besides the briefing.
        section: the section of the settings that gives further arguments.
        network: it is trained, and takes the hyperparameters.
        greedy: its actions don't depend on T, so one run gives every T.
    """

    label: str
    target: str
    options: dict[str, Any] = field(default_factory=dict)
    section: str | None = None
    network: bool = False
    greedy: bool = False


def _network(label: str, **options: Any) -> MethodEntry:
    return MethodEntry(label, "risloc.methods.bilstm:Controller", options, network=True)


METHODS = {
    "proposed": _network("Proposed"),
    "beamforming_free": _network("Beamforming-free", designs_beams=False),
    "ue_only": _network("UE-only", senses_scatterers=False),
    "bcrlb": MethodEntry("BCRLB", "risloc.methods.bcrlb:Bcrlb", section="bcrlb", greedy=True),
}
BLIND = "blind_guess"


def method_entry(name: str) -> MethodEntry:
    if name not in METHODS:
        raise RislocError(f"methods: {name} is unknown; the nearest is {nearest(name, METHODS)}")
    return METHODS[name]
