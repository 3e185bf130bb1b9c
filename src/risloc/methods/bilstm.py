"""The learned methods of Section III: one network, with switches for the paper's ablations."""

import numpy as np
import torch
from torch import Tensor, nn

from risloc.episode.method import Action, Briefing, Estimate, Method, Observation
from risloc.episode.protocol import fixed_design
from risloc.episode.survey import survey
from risloc.methods.layers import BiLstm, Dense, top_cell, top_hidden, unit_modulus
from risloc.scenario.scenes import Stream, draw_noise, generator

DESIGN_LAYERS = 4  # L_n of Eq. 14
SURVEYED_SCENES = 256
SHORT_HEADING = 0.15  # a squared length


def _angle(heading: Tensor) -> Tensor:
    """The angle of (cos, sin) pairs [episode, 2].

    Its gradient would grow without bound as a pair nears zero, and drown the position's. Shrinking
    it there leaves the value as it is.
    """
    plain = heading.detach()
    square = plain.square().sum(dim=1, keepdim=True)
    cos, sin = torch.lerp(plain, heading, square / (square + SHORT_HEADING)).T
    return torch.atan2(sin, cos)


class Features(nn.Module):
    """Magnitude and phase of y and y_s, standardised by constants of the dataset.

    A sensor's response to a fixed sensing beam varies little about its mean, so each pair of beam
    and sensor has its own constants, and its phase is counted from that of the mean.
    """

    turn: Tensor
    mean: Tensor
    scale: Tensor

    def __init__(self, briefing: Briefing) -> None:
        super().__init__()
        layout = briefing.room.layout
        shape = (len(layout.bs), 1 + len(layout.sensors))  # [sensing beam, signal]
        self.register_buffer("turn", torch.zeros(shape))
        self.register_buffer("mean", torch.zeros(shape[0], 2, shape[1], 1))
        self.register_buffer("scale", torch.ones(shape[0], 2, shape[1], 1))

    def calibrate(self, briefing: Briefing) -> None:
        scenes, rng = briefing.validation[:SURVEYED_SCENES], generator(0, Stream.CALIBRATION, 1)
        y, y_s = survey(
            briefing.room, briefing.channel, scenes, briefing.pilots, len(self.turn), rng
        )
        signals = torch.cat([y[..., None], y_s], dim=2)
        signals += briefing.channel.tensor(
            briefing.noise_variance**0.5 * draw_noise(rng, *signals.shape)
        )
        if briefing.pilots.sensing_beam != "bs_beam":
            self.turn[:, 1:] = signals[..., 1:].mean(dim=0).angle()
        signals *= torch.exp(-1j * self.turn)
        polar = torch.stack([signals.abs(), signals.angle()], dim=2)[..., None]
        spread, self.mean = torch.std_mean(polar, dim=0)
        self.scale = 1 / spread
        for constant in (self.mean, self.scale):  # y knows nothing of the sensing beam
            constant[:, :, 0] = constant[:, :, 0].mean(dim=0)

    def forward(self, frame: int, signals: Tensor) -> Tensor:
        """[episode, signal] to [(magnitude, phase), signal, episode]; y is the first signal."""
        beam, n = frame % len(self.turn), signals.shape[1]
        turned = signals * torch.exp(-1j * self.turn[beam, :n])
        real, imag = torch.view_as_real(turned).permute(2, 1, 0).contiguous()
        polar = torch.stack([torch.hypot(real, imag), torch.atan2(imag, real)])
        return (polar - self.mean[beam, :, :n]) * self.scale[beam, :, :n]


class Controller(Method):
    """Algorithm 1.

    Args:
        senses_scatterers: whether there is an SO network. Without it, y_s is never read.
        designs_beams: whether the beams adapt, or follow the fixed pseudo-random sequence.
    """

    def __init__(
        self,
        briefing: Briefing,
        layers: int,
        units: int,
        dense_units: int,
        senses_scatterers: bool = True,
        designs_beams: bool = True,
    ) -> None:
        super().__init__(briefing)
        layout, blind = briefing.room.layout, briefing.blind
        self.senses_scatterers = senses_scatterers
        self.features = Features(briefing)
        context = blind.scatterers.size if senses_scatterers else 0
        if senses_scatterers:
            self.scatterer_lstm = BiLstm(2 * len(layout.sensors), units, layers)  # Eq. 11
            self.scatterer_head = Dense(2 * units, dense_units, context, output_gain=0.1)  # Eq. 12
        self.ue_lstm = BiLstm(2 + context, units, layers)  # Eq. 13
        self.pose_head = Dense(2 * units, dense_units, dense_units, 4, output_gain=0.1)  # Eq. 17

        groups = [layout.tunable, *([layout.bs, layout.ue_shape] if designs_beams else [])]
        self.designed = [len(group) for group in groups]
        outputs = 2 * sum(self.designed)
        widths = [2 * units, *[dense_units] * DESIGN_LAYERS, outputs]
        self.designer = Dense(*widths, output_gain=1.0)  # Eqs. 14–15
        nn.init.normal_(self.designer.output.bias, std=0.01)  # Eq. 16 can't normalise a zero
        self.first_design = nn.Parameter(torch.randn(outputs, 1))
        self.fixed = fixed_design(briefing)

    def calibrate(self) -> None:
        self.features.calibrate(self.briefing)

    def start(self, episodes: int, rng: np.random.Generator) -> None:
        self.episodes, self.frame = episodes, 0
        self.ue_state = self.ue_lstm.initial(episodes, self.briefing.channel.device)
        self.scatterer_state = self.ue_state
        self.scatterer_offsets: Tensor | None = None

    def design(self, frame: int) -> Tensor:
        """Real and then imaginary parts, [2·element, episode]."""
        if frame == 0:
            return self.first_design.repeat(1, self.episodes)
        return self.designer(top_hidden(self.ue_state))

    def act(self, frame: int) -> Action:
        designed = unit_modulus(self.design(frame)).split(self.designed, dim=1)
        rest = (fixed[frame].expand(self.episodes, -1) for fixed in self.fixed[len(designed) :])
        return Action(*designed, *rest)

    def observe(self, observation: Observation) -> None:
        signals = observation.y[:, None]
        if self.senses_scatterers:
            polar = self.features(self.frame, torch.cat([signals, observation.y_s], dim=1))
            pilot, sensed = (part.flatten(0, 1) for part in polar.split([1, polar.shape[1] - 1], 1))
            self.scatterer_state = self.scatterer_lstm(sensed, self.scatterer_state)
            self.scatterer_offsets = self.scatterer_head(top_cell(self.scatterer_state))
        else:
            pilot = self.features(self.frame, signals).flatten(0, 1)
        if self.scatterer_offsets is not None:
            pilot = torch.cat([pilot, self.scatterer_offsets])
        self.ue_state = self.ue_lstm(pilot, self.ue_state)
        self.frame += 1

    def estimate(self) -> Estimate:
        # The heads give offsets from the blind guess, in units of its error on one axis.
        blind = self.briefing.blind
        pose = self.pose_head(top_cell(self.ue_state)).T
        position = pose.new_tensor(blind.position) + blind.position_rmse / 2**0.5 * pose[:, :2]
        scatterers = None
        if self.senses_scatterers and self.scatterer_offsets is not None:
            offsets = self.scatterer_offsets.T.unflatten(1, (-1, 2))
            scatterers = pose.new_tensor(blind.scatterers) + blind.scatterer_rmse / 2**0.5 * offsets
        return Estimate(position, _angle(pose[:, 2:]), scatterers)
