"""The methods by name. Nothing here imports them, so planning needs no torch."""

from dataclasses import dataclass, field
from typing import Any

from risloc.config.loading import nearest
from risloc.errors import RislocError


@dataclass(frozen=True)
class MethodEntry:
    """How to build a method, and how the workflow treats it.

    Attributes:
        target: "module:Class", or "file.py:Class" for a user's own.
        options: arguments of the class, besides the briefing.
        section: the section of the settings that gives further arguments.
        network: it is one of our networks: it is trained, and takes the hyperparameters.
        greedy: its actions don't depend on T, so one run gives every T.
    """

    label: str
    target: str
    options: dict[str, Any] = field(default_factory=dict)
    section: str | None = None
    network: bool = False
    greedy: bool = False

    @property
    def module(self) -> str:
        return self.target.split(":")[0]


def _network(label: str, **options: Any) -> MethodEntry:
    return MethodEntry(label, "risloc.methods.bilstm:Controller", options, network=True)


def _control(label: str, name: str) -> MethodEntry:
    return MethodEntry(label, f"risloc.methods.controls:{name}", network=True)


METHODS = {
    "proposed": _network("Proposed"),
    "beamforming_free": _network("Beamforming-free", designs_beams=False),
    "ue_only": _network("UE-only", senses_scatterers=False),
    "bcrlb": MethodEntry("BCRLB", "risloc.methods.bcrlb:Bcrlb", section="bcrlb", greedy=True),
    "matched_field": MethodEntry(
        "Matched field",
        "risloc.methods.matched_field:MatchedField",
        section="matched_field",
        greedy=True,
    ),
    "random_design": _control("Fixed random design", "RandomDesign"),
    "learned_design": _control("Fixed learned design", "LearnedDesign"),
    "oracle_scatterers": _control("Oracle: true SOs", "OracleScatterers"),
}
BLIND = "blind_guess"


def short_name(method: str) -> str:
    """What a method is called in file names and tables. A user's own goes by its class."""
    return method.rpartition(":")[2]


def is_own(method: str) -> bool:
    """Whether a method's name, or its target, is FILE.py:Class."""
    return ".py:" in method


def method_entry(method: str) -> MethodEntry:
    if is_own(method):
        return MethodEntry(short_name(method), method)
    if method not in METHODS:
        raise RislocError(
            f"methods: {method} is unknown; the nearest is {nearest(method, METHODS)}, "
            "and a method of your own is named FILE.py:Class"
        )
    return METHODS[method]
