"""Tile by tile."""

import numpy as np
from pydantic import Field

from slidescout_contracts import Observations, Options, Pixels, Plugin, Proposal, Sampler, Scene


class GridOptions(Options):
    """Classify all tissue, tile by tile."""

    stride: float = Field(1, ge=1 / 16)
    """The step between patches, in patch widths. Below 1 they overlap; above 1 they leave gaps."""


class GridSampler(Sampler):
    def __init__(self, options: GridOptions) -> None:
        self._stride = options.stride
        self.covers_every_tile = options.stride <= 1

    def propose(
        self, scene: Scene, seen: Observations, rng: np.random.Generator
    ) -> Proposal | None:
        if seen.rounds:
            return None
        step = Pixels(max(1, round(scene.patch_side * self._stride)))
        xy = scene.corners(scene.lattice(step).centres())
        return Proposal(xy, "grid", weight=(step / scene.patch_side) ** 2)


PLUGIN = Plugin("grid", GridOptions, GridSampler)
