"""What the hardware can do, and the beams that no method designs."""

import numpy as np
import torch
from torch import Tensor

from risloc.config.settings import PilotSettings, RisDipole
from risloc.episode.method import Briefing
from risloc.physics.dipoles import Complex, inverse_polarizability
from risloc.scenario.room import Room
from risloc.scenario.scenes import Stream, draw_phases, generator

TABLE_I_RESONANCES = (0.8, 5.0)


def allowed_states(kind: str, element: RisDipole) -> Complex | None:
    """The RIS states that hardware of this kind has, or None for the whole unit circle."""
    if kind == "table_i":
        load = inverse_polarizability(TABLE_I_RESONANCES, element.chi, element.gamma_loss)
        return 2j * load.imag / load - 1
    states = {"1bit": [1, -1], "2bit": [1, 1j, -1, -1j]}.get(kind)
    return None if states is None else np.array(states, complex)


def project(ris_state: Tensor, room: Room, pilots: PilotSettings) -> Tensor:
    """The nearest state that the hardware has. Gradients pass straight through."""
    states = allowed_states(pilots.ris_states, room.floor.settings.dipoles.ris)
    if states is None:
        return ris_state
    allowed = ris_state.new_tensor(states)
    wanted = ris_state.detach()
    return allowed[(wanted[..., None] * allowed.conj()).real.argmax(dim=-1)] + (ris_state - wanted)


def sensing_beam(pilots: PilotSettings, frame: int, bs_beam: Tensor) -> Tensor:
    """s_t of Eq. 6, in the shape of the frame's `bs_beam` [..., antenna]."""
    if pilots.sensing_beam == "bs_beam":
        return bs_beam
    n = bs_beam.shape[-1]
    step = frame % n if pilots.sensing_beam == "dft" else 0
    beam = np.exp(-2j * np.pi * step * np.arange(n) / n)
    return torch.tensor(beam, dtype=bs_beam.dtype, device=bs_beam.device).expand_as(bs_beam)


def fixed_design(briefing: Briefing) -> tuple[Tensor, Tensor, Tensor]:
    """Pseudo-random RIS states, BS beams and UE beams, each [frame, element].

    The states are ones that the hardware has. They are the same for every method, and
    more frames only extend them.
    """
    layout = briefing.room.layout
    ris_state, bs_beam, ue_beam = (
        briefing.channel.tensor(
            draw_phases(generator(0, Stream.FIXED_DESIGN, part), briefing.pilots.frames, len(group))
        )
        for part, group in enumerate([layout.tunable, layout.bs, layout.ue_shape])
    )
    return project(ris_state, briefing.room, briefing.pilots), bs_beam, ue_beam
