"""Eqs. 18a, 18b and 19, each divided by its value for a blind guess."""

import numpy as np
import torch
from torch import Tensor

from risloc.episode.method import Estimate
from risloc.scenario.blind import BLIND_ORIENTATION_RMSE, BlindGuess, matched_truth
from risloc.scenario.scenes import Scenes

TERMS = ("position", "orientation", "scatterer")


def mean_squares(estimates: dict[int, Estimate], scenes: Scenes) -> Tensor:
    """Mean squared errors [term]: the pose's at the last frame, an SO's over all of `estimates`.

    The last term is 0 for a method that doesn't estimate the SOs.
    """
    last = estimates[max(estimates)]
    pose = last.position.new_tensor(scenes.pose)
    position = (last.position - pose[:, :2]).square().sum(dim=1).mean()
    orientation = (
        torch.remainder(last.orientation - pose[:, 2] + np.pi, 2 * np.pi) - np.pi
    ).square()
    scatterers = torch.zeros_like(position)
    for estimate in estimates.values():
        if estimate.scatterers is not None:
            truth = matched_truth(estimate.scatterers.numpy(force=True), scenes.scatterers)
            error = (estimate.scatterers - pose.new_tensor(truth)).square().sum(dim=2)
            scatterers = scatterers + error.mean() / len(estimates)
    return torch.stack([position, orientation.mean(), scatterers])


def total_loss(squares: Tensor, blind: BlindGuess) -> Tensor:
    """A blind guess scores 1 for each term."""
    scale = squares.new_tensor([blind.position_rmse, BLIND_ORIENTATION_RMSE, blind.scatterer_rmse])
    return (squares.clamp_min(1e-20).sqrt() / scale).sum()
