"""The lymph-node paper's random sampling."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from slidescout_contracts import Observations, Options, Plugin, Proposal, Sampler, Scene

from .drawing import draw, tissue_tiles


class RandomOptions(Options):
    """Tiles of tissue, drawn at random without replacement."""

    patches: int = Field(150, gt=0)
    """How many to draw from each slide."""


@dataclass
class RandomSampler(Sampler):
    options: RandomOptions

    def propose(
        self, scene: Scene, seen: Observations, rng: np.random.Generator
    ) -> Proposal | None:
        tiles = tissue_tiles(scene)
        if seen.rounds or not len(tiles):
            return None
        return draw(tiles, self.options.patches, "random", rng)


PLUGIN = Plugin("random", RandomOptions, RandomSampler)
