"""Rough one-core times of the work that the settings ask for, fitted to docs/speed.md's machine.

The search also spends its budget by these formulas: a clock would make its winner vary.
"""

import math

from risloc.config.settings import Hyperparameters

START_SECONDS = 7.0


def frame_seconds(n_ris: int) -> float:
    """One solve of one scene."""
    return 3e-6 + 1.5e-9 * n_ris**2


def training_seconds(network: Hyperparameters, frames: int = 21, n_ris: int = 100) -> float:
    """One episode of training."""
    arithmetic = 8e-6 + 2.4e-9 * (2 * network.layers - 1) * network.units**2
    calls = (1.2e-3 + 5e-4 * network.layers) / network.batch_size
    return 3e-4 + frames * (arithmetic + calls + 1.6 * frame_seconds(n_ris))


def evaluation_seconds(frames: int, n_ris: int) -> float:
    """One test episode of a network. Most of it goes to the Cramér–Rao bound."""
    return 3e-3 + frames * (1e-4 + 3e-10 * n_ris**3)


def grid_seconds(cells: float, frames: int, n_ris: int) -> float:
    """One episode of a grid method."""
    return frames * (0.04 + 2.8e-7 * cells) * math.sqrt(max(1, n_ris / 100))
