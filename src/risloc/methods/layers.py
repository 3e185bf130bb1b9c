"""Layers of the networks of Section III.

Activations are [feature, episode]: each gate is then one contiguous block, and two cells' outputs
are concatenated for free.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

FORGET_BIAS = 2.0

State = list[tuple[Tensor, Tensor]]  # a layer's hidden and cell states, each [2, unit, episode]


class Affine(nn.Module):
    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(gain * torch.randn(outputs, inputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs, 1))

    def forward(self, features: Tensor) -> Tensor:
        return torch.addmm(self.bias, self.weight, features)


class Dense(nn.Module):
    """Fully connected layers of the given widths, with ReLU between them."""

    def __init__(self, *widths: int, output_gain: float) -> None:
        super().__init__()
        self.hidden = nn.ModuleList(Affine(a, b, 2**0.5) for a, b in pairwise(widths[:-1]))
        self.output = Affine(widths[-2], widths[-1], output_gain)

    def forward(self, features: Tensor) -> Tensor:
        for layer in self.hidden:
            features = layer(features).relu_()
        return self.output(features)


class CellPair(nn.Module):
    """A biLSTM layer as Eqs. 11 and 13 have it: two LSTM cells that both advance from t − 1."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.input = Affine(inputs, 2 * 4 * units)
        self.recurrent = nn.Parameter(torch.randn(2, 4 * units, units) / (3 * units) ** 0.5)
        with torch.no_grad():
            self.input.bias.view(2, 4, units)[:, 1] = FORGET_BIAS

    def forward(self, features: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        _, units, episodes = hidden.shape
        gates = torch.baddbmm(self.input(features).view(2, -1, episodes), self.recurrent, hidden)
        write, forget, read, candidate = gates.sigmoid_().view(2, 4, units, episodes).unbind(1)
        # tanh(x) = 2σ(2x) − 1, and the sigmoid is several times faster on the CPU.
        cell = torch.addcmul(forget * cell - write, write, candidate, value=2)
        return torch.addcmul(-read, read, (2 * cell).sigmoid_(), value=2), cell


class BiLstm(nn.Module):
    def __init__(self, inputs: int, units: int, layers: int) -> None:
        super().__init__()
        self.units = units
        self.layers = nn.ModuleList(
            CellPair(2 * units if i else inputs, units) for i in range(layers)
        )

    def initial(self, episodes: int, device: torch.device) -> State:
        zero = torch.zeros(2, self.units, episodes, device=device)
        return [(zero, zero)] * len(self.layers)

    def forward(self, features: Tensor, state: State) -> State:
        advanced = []
        for layer, (hidden, cell) in zip(self.layers, state, strict=True):
            advanced.append(layer(features, hidden, cell))
            features = advanced[-1][0].flatten(0, 1)
        return advanced


def top_hidden(state: State) -> Tensor:
    return state[-1][0].flatten(0, 1)


def top_cell(state: State) -> Tensor:
    return state[-1][1].flatten(0, 1)


def unit_modulus(parts: Tensor) -> Tensor:
    """Eq. 16: real then imaginary parts [2·element, episode] to complex [episode, element]."""
    real, imag = parts.view(2, -1, parts.shape[1]).unbind(0)
    scale = torch.addcmul(real * real, imag, imag).rsqrt()
    return torch.complex(real * scale, imag * scale).T
