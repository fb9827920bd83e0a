"""The part of the scout's patches that carries weight."""

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Mask, Observations, Proposal, Scene

from ...spatial.even import even_ranks


class FairSample:
    """An even sample of all tissue that is denser in one zone.

    Each tile draws a rank before anything is seen, and the lowest ranks make the sample.
    So a tile that was picked for another reason is no more and no less likely to be in it.
    """

    def __init__(self, scene: Scene, rng: np.random.Generator) -> None:
        self._scene, self._tissue = scene, scene.tiles.values
        self._ranks = even_ranks(self._tissue.shape, rng)
        self._surveyed = np.zeros_like(self._tissue)

    def survey(self, count: float, earlier: int = 0) -> Proposal:
        """That many tiles of all tissue, which take over from the `earlier` rows."""
        self._surveyed = self._tissue & (self._ranks < self._rank_after(count, self._tissue))
        return self._proposal("survey", _shares(self._surveyed, self._tissue), earlier)

    def denser(self, seen: Observations, zone: Mask, rate: float, most_new: float) -> Proposal:
        """The survey, and that share of `zone` as far as `most_new` unseen tiles allow."""
        unseen = zone.copy()
        unseen[self._scene.tiles.index(seen.centres)] = False
        rate = min(rate, self._rank_after(most_new, unseen))
        sample = self._surveyed | (zone & (self._ranks < rate))
        weights = _shares(sample, zone) + _shares(sample, self._tissue & ~zone)
        return self._proposal("ratio", weights, len(seen))

    def _rank_after(self, count: float, among: Mask) -> float:
        """The rank that `count` of these tiles lie below."""
        ranks = self._ranks[among]
        return float(np.partition(ranks, int(count))[int(count)]) if count < len(ranks) else 1.0

    def _proposal(self, purpose: str, weights: NDArray[np.float64], earlier: int) -> Proposal:
        xy = self._scene.corners(self._scene.tiles.centres(weights))
        return Proposal(xy, purpose, weights[weights > 0], earlier_weights=np.zeros(earlier))


def _shares(sample: Mask, ground: Mask) -> NDArray[np.float64]:
    """The sample's tiles on that ground share it equally."""
    return (sample & ground) * (ground.sum() / max(int((sample & ground).sum()), 1))
