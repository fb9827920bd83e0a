"""Simulated classifiers. A tile gets the same call whichever sampler asks."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from tests.support.scenes import GLASS, OTHER, STROMA, TUMOUR

from .fields import Field, highest, noise
from .layouts import Layout

ACCURACIES = (0.79, 0.87, 0.95)
CLUSTER_UM = 200
MISTAKES = {
    TUMOUR: (STROMA, 0.5, OTHER),
    STROMA: (TUMOUR, 0.35, OTHER),
    OTHER: (TUMOUR, 0.2, STROMA),
}
"""For each true class: one wrong call, its share of the mistakes, and the other wrong call."""


def noisy_calls(layout: Layout, accuracy: float, clustered: bool, seed: int) -> NDArray[np.int64]:
    rng = np.random.default_rng([seed, 1])
    truth = layout.classes

    def chance() -> Field:
        scattered = rng.normal(size=truth.shape)
        clumped = noise(truth.shape, CLUSTER_UM / layout.tile_um, rng)
        return special.ndtr((scattered + clumped) / np.sqrt(2) if clustered else scattered)

    wrong, which = highest(chance(), 1 - accuracy, truth != GLASS), chance()
    calls = truth.copy()
    for true, (first, share, second) in MISTAKES.items():
        mistaken = wrong & (truth == true)
        calls[mistaken] = np.where(which[mistaken] < share, first, second)
    return calls
