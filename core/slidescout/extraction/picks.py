"""The places chosen on a slide, and ways to thin them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Corners, DataError, Mask


@dataclass(frozen=True, eq=False)
class Picks:
    xy: Corners
    labels: NDArray[np.str_]

    def where(self, kept: Mask) -> Self:
        return replace(self, xy=self.xy[kept], labels=self.labels[kept])


def at_most(count: int, labels: NDArray[np.str_], rng: np.random.Generator) -> Mask:
    """Keep up to `count` of each label, at random."""
    kept = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        kept[rng.permutation(np.flatnonzero(labels == label))[:count]] = True
    return kept


def balanced(slides: Sequence[Picks], rng: np.random.Generator) -> list[Picks]:
    """Thin every class, over all slides, to the size of the smallest."""
    labels = np.concatenate([each.labels for each in slides])
    classes, counts = np.unique(labels, return_counts=True)
    if len(classes) == 1:
        raise DataError(
            f"Every patch is '{classes[0]}', so there is nothing to balance it with. "
            "Add slides with another class, or --set balance=false."
        )
    ends = np.cumsum([len(each.labels) for each in slides])
    kept = np.split(at_most(int(counts.min()), labels, rng), ends[:-1])
    return [each.where(its) for each, its in zip(slides, kept, strict=True)]
