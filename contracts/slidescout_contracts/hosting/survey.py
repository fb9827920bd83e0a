"""Runs rounds of proposals, and keeps the record of what each has seen."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .._observations import Observations
from .._sampling import Proposal, Sampler
from .._scene import Scene
from .._units import Corners, Probabilities
from ..quality import Condition, Conditions
from .blame import BreachError
from .guards import require_a

_MOST_PER_TILE, _MOST_ON_ANY_SLIDE = 25, 20_000

type Look = Callable[[Corners], tuple[Probabilities, Conditions]]
"""Classifies patches, and says which of them are blurred or could not be read."""


class Survey:
    max_rounds = 10_000

    def __init__(
        self, scene: Scene, classes: Sequence[str], roles: Mapping[str, Sequence[str]], look: Look
    ) -> None:
        self.scene = scene
        self.observations = Observations.empty(scene.patch_side, classes, roles)
        self.unreadable: Corners = np.empty((0, 2), np.int64)
        self._look = look
        self._budget = math.inf
        self._rng = np.random.default_rng(0)

    @property
    def patches_left(self) -> float:
        return self._budget - len(self.observations) - len(self.unreadable)

    def follow(self, sampler: Sampler, rng: np.random.Generator) -> None:
        """Classify what the sampler proposes until it stops. Its budget holds from here on."""
        self._budget, self._rng = sampler.budget or math.inf, rng
        if not self.scene.tiles.values.any() and self.scene.annotations is None:
            return
        ample = max(_MOST_PER_TILE * int(self.scene.tiles.values.sum()), _MOST_ON_ANY_SLIDE)
        while (proposal := sampler.propose(self.scene, self.observations, rng)) is not None:
            if sampler.budget is None and len(self.observations) > ample:
                raise BreachError(f"did not stop after {len(self.observations):,} patches")
            self.classify(proposal)

    def classify(self, proposal: Proposal) -> Observations:
        """Run one round, and return the rows of the proposed places that could be read."""
        xy, weight = self._checked(proposal)
        fresh = self._unseen(xy)
        if len(fresh) > self.patches_left:
            # What is left of the round no longer stands for its ground, so no weight changes.
            fresh = self._rng.permutation(fresh)[: int(self.patches_left)]
            proposal, weight = replace(proposal, earlier_weights=None), np.zeros(len(xy))
        self._add_rows(fresh, proposal)

        seen = self.observations
        rows = _rows_of(xy, among=seen.xy)
        found = rows >= 0
        gained = np.bincount(rows[found], weight[found], minlength=len(seen))
        self.observations = replace(seen, weight=seen.weight + gained)
        return self.observations[np.unique(rows[found])]

    def _unseen(self, xy: Corners) -> Corners:
        _, first = np.unique(_keys(xy), return_index=True)
        distinct = xy[np.sort(first)]
        tried = np.concatenate([self.observations.xy, self.unreadable])
        return distinct[_rows_of(distinct, among=tried) < 0]

    def _add_rows(self, xy: Corners, proposal: Proposal) -> None:
        seen = self.observations
        if proposal.earlier_weights is not None:
            seen = replace(seen, weight=_weights(proposal.earlier_weights, len(seen)))
        probabilities, conditions = self._look(xy)
        readable = conditions != Condition.UNREADABLE
        self.unreadable = np.concatenate([self.unreadable, xy[~readable]])
        fresh = replace(
            seen,
            xy=xy,
            probabilities=probabilities,
            round=np.full(len(xy), seen.rounds, np.int32),
            purpose=np.full(len(xy), proposal.purpose),
            weight=np.zeros(len(xy)),
            blurred=conditions == Condition.BLURRED,
            rounds=seen.rounds + 1,
        )
        self.observations = seen.extended(fresh[readable])

    def _checked(self, proposal: Proposal) -> tuple[Corners, NDArray[np.float64]]:
        if self.observations.rounds >= self.max_rounds:
            raise BreachError(f"did not stop after {self.max_rounds:,} rounds")
        xy = np.asarray(require_a(Proposal, proposal).xy)
        require_a(str, proposal.purpose)
        if xy.shape[1:] != (2,) or not np.issubdtype(xy.dtype, np.integer):
            raise BreachError(f"proposed {xy.dtype} {list(xy.shape)}, not integer corners [N, 2]")
        if not self.scene.geometry.contains(self.scene.centres(xy)).all():
            raise BreachError("proposed a patch whose centre is off the slide")
        return xy.astype(np.int64), _weights(proposal.weight, len(xy))


def _weights(given: float | NDArray[np.float64], count: int) -> NDArray[np.float64]:
    weights = np.full(count, given, np.float64) if np.ndim(given) == 0 else np.asarray(given, float)
    if weights.shape != (count,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise BreachError(f"did not give {count} weights that are finite and at least 0")
    return weights


def _keys(xy: Corners) -> NDArray[np.int64]:
    return (xy[:, 1] << 32) + xy[:, 0]


def _rows_of(xy: Corners, among: Corners) -> NDArray[np.intp]:
    """Where each of `xy` stands in `among`, or -1."""
    if not len(among):
        return np.full(len(xy), -1)
    known, wanted = _keys(among), _keys(xy)
    order = known.argsort()
    rows = order[known.searchsorted(wanted, sorter=order).clip(max=len(known) - 1)]
    return np.where(known[rows] == wanted, rows, -1)
