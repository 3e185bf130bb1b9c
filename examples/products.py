"""A fixed design, and a small network on the products y_t·conj(y_τ)."""

import torch
from torch import nn

import risloc


class Products(risloc.Method):
    def __init__(self, briefing):
        super().__init__(briefing)
        self.design = risloc.fixed_design(briefing)  # RIS states, BS beams, UE beams
        inputs = 2 * briefing.pilots.frames**2 + 1
        self.network = nn.Sequential(nn.Linear(inputs, 256), nn.ReLU(), nn.Linear(256, 4))

    def start(self, episodes, rng):
        self.episodes, self.pilots = episodes, []

    def act(self, frame):
        return risloc.Action(*(part[frame].expand(self.episodes, -1) for part in self.design))

    def observe(self, observation):
        self.pilots.append(observation.y)

    def estimate(self):
        y = torch.stack(self.pilots, dim=1)
        y = nn.functional.pad(y, (0, self.briefing.pilots.frames - y.shape[1]))  # if asked early
        power = y.abs().square().mean(dim=1, keepdim=True)
        products = torch.view_as_real(y[:, :, None] * y[:, None].conj()).flatten(1) / power
        out = self.network(torch.cat([products, power.log()], dim=1))
        blind = self.briefing.blind  # the best guess without a measurement, and its error
        position = out.new_tensor(blind.position) + blind.position_rmse * out[:, :2]
        return risloc.Estimate(position, torch.atan2(out[:, 2], out[:, 3]))
