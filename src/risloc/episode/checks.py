"""What the loop refuses to take from a method."""

import torch
from torch import Tensor

from risloc.episode.method import Action, Estimate, Method
from risloc.errors import RislocError

RESERVED = {
    "position",
    "orientation",
    "scatterers",
    "region",
    "received_power",
    "position_crb",
    "orientation_crb",
    "episode",
    "frame",
    "frames",
    "scatterer",
    "axis",
}


def _check_tensor(method: Method, name: str, value: object, shape: tuple[int, ...]) -> Tensor:
    if not isinstance(value, Tensor):
        raise RislocError(f"method {method.name}: {name} is a {type(value).__name__}, not a tensor")
    if value.shape != shape:
        raise RislocError(
            f"method {method.name}: {name} has the shape {list(value.shape)}, not {list(shape)}"
        )
    if not value.detach().sum().isfinite():
        raise RislocError(f"method {method.name}: {name} holds NaN or infinity")
    return value


def checked_action(method: Method, action: Action, episodes: int) -> Action:
    """A copy of `action` in complex64, if its shapes are right and its values lie on the unit circle."""
    layout = method.briefing.room.layout
    groups = {"ris_state": layout.tunable, "bs_beam": layout.bs, "ue_beam": layout.ue_shape}
    parts = []
    for name, group in groups.items():
        value = _check_tensor(method, name, getattr(action, name, None), (episodes, len(group)))
        parts.append(method.briefing.channel.tensor(value).clone())
        plain = parts[-1].detach()
        low, high = (plain.real.square() + plain.imag.square()).aminmax()
        if low < 1 - 1e-3 or high > 1 + 1e-3:
            raise RislocError(f"method {method.name}: {name} lies off the unit circle")
    return Action(*parts)


def checked_estimate(method: Method, estimate: Estimate, episodes: int) -> Estimate:
    """A copy of `estimate`, which the method can no longer change."""
    shapes: dict[str, tuple[int, ...]] = {"position": (episodes, 2), "orientation": (episodes,)}
    if getattr(estimate, "scatterers", None) is not None:
        shapes["scatterers"] = (episodes, method.briefing.room.scenario.n_scatterers, 2)
    if getattr(estimate, "region", None) is not None:
        shapes["region"] = (episodes, 2, 2)
    for name, shape in shapes.items():
        if torch.is_complex(_check_tensor(method, name, getattr(estimate, name, None), shape)):
            raise RislocError(f"method {method.name}: {name} must be real")
    for name, value in estimate.extras.items():
        if name in RESERVED or name.startswith(("true_", "blind_")) or not name.isidentifier():
            raise RislocError(f"method {method.name}: an extra can't be named {name!r}")
        _check_tensor(method, name, value, (episodes,))
    extras = {name: value.clone() for name, value in estimate.extras.items()}
    return Estimate(**{name: getattr(estimate, name).clone() for name in shapes}, extras=extras)
