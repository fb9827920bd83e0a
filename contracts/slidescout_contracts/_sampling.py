"""The sampler contract."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ._observations import Observations
from ._plugin import Needs
from ._scene import Scene
from ._units import Corners


@dataclass(frozen=True, eq=False)
class Proposal:
    """One round of patches to classify. Each must have its centre on the slide.

    No place is classified twice: one that was seen before keeps its row, and gains this weight.
    """

    xy: Corners
    purpose: str
    """One word on why these patches were chosen, for `patches.csv`."""
    weight: float | NDArray[np.float64]
    """How many tiles of tissue each patch stands for. 0 keeps a hand-picked patch out of ratios."""
    earlier_weights: NDArray[np.float64] | None = None
    """New weights for the rows seen so far, where this round takes over part of their ground."""


class Sampler(Protocol):
    """Chooses where to look. A new one is made for each slide, so it may keep state."""

    needs: Needs = Needs()
    covers_every_tile: bool = False
    budget: int | None = None
    """The most patches to classify on a slide, counting those that aggregators ask for."""

    def propose(
        self, scene: Scene, seen: Observations, rng: np.random.Generator
    ) -> Proposal | None:
        """The next round, or None to stop."""


type Script = Generator[Proposal, Observations]


class ScriptedSampler(Sampler, ABC):
    """A sampler of several stages, written top to bottom as `seen = yield Proposal(...)`."""

    _script: Script | None = None

    @abstractmethod
    def script(self, scene: Scene, rng: np.random.Generator) -> Script: ...

    def propose(
        self, scene: Scene, seen: Observations, rng: np.random.Generator
    ) -> Proposal | None:
        if self._script is None:
            self._script = self.script(scene, rng)
            return next(self._script, None)
        try:
            return self._script.send(seen)
        except StopIteration:
            return None
