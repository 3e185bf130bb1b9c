"""The Bayesian Fisher information (Eqs. 24–30), and the bounds that follow from it."""

import numpy as np
import torch
from torch import Tensor

from risloc.episode.method import Briefing, Observation
from risloc.physics.dipoles import Real
from risloc.physics.frames import solve_frames
from risloc.physics.hypotheses import POSE, Hypotheses
from risloc.scenario.scenes import Scenes


def prior_information(briefing: Briefing) -> Tensor:
    """Of a Gaussian with the uniform prior's variances, [parameter, parameter]."""
    scenes = briefing.validation
    of_scatterers = np.tile(scenes.scatterers.var(axis=(0, 1)), scenes.scatterers.shape[1])
    variance = np.concatenate([scenes.pose[:, :2].var(axis=0), [np.pi**2 / 3], of_scatterers])
    return torch.tensor(np.diag(1 / variance), device=briefing.channel.device)


def fisher_information(jacobian: Tensor, noise_variance: float) -> Tensor:
    """(2/σ²)·Re(∂μᴴ∂μ) of each hypothesis, from ∂μ/∂θ [hypothesis, frame, signal, parameter]."""
    flat = jacobian.flatten(1, 2).to(torch.complex128)
    return 2 / noise_variance * (flat.mH @ flat).real


def pose_bound(information: Tensor) -> Tensor:
    """The inverse [..., 3, 3] of the Schur complement of Eq. 26."""
    cross = information[..., :POSE, POSE:]
    through_scatterers = cross @ torch.linalg.solve(information[..., POSE:, POSE:], cross.mT)
    return torch.linalg.inv(information[..., :POSE, :POSE] - through_scatterers)


def cramer_rao(
    briefing: Briefing, scenes: Scenes, observations: list[Observation], report: list[int]
) -> dict[str, Real]:
    """The root of the bound [episode, frames] at the true scene, under the designs that were played.

    The SOs are unknown too. The prior only keeps it finite where the frames are too few.
    """
    channel, prior = briefing.channel, prior_information(briefing)
    designs = [
        torch.stack(parts, dim=1) for parts in zip(*(o.design for o in observations), strict=True)
    ]
    bounds = []
    for i in range(len(scenes)):
        pose, scatterers = channel.points(scenes.pose[i]), channel.points(scenes.scatterers[i])
        truth = Hypotheses(channel, pose[None], scatterers[None])
        jacobian = truth.linearise(solve_frames(channel, *(part[i] for part in designs)))[1]
        by_frame = fisher_information(jacobian.transpose(0, 1), briefing.noise_variance)
        information = prior + by_frame.cumsum(dim=0)[[frames - 1 for frames in report]]
        bounds.append(pose_bound(information).diagonal(dim1=1, dim2=2))
    variance = torch.stack(bounds).float().numpy(force=True)
    return {
        "position_crb": np.sqrt(variance[..., :2].sum(axis=2)),
        "orientation_crb": np.sqrt(variance[..., 2]),
    }
