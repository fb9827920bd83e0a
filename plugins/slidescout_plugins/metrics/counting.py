"""Counts calls against the truth."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Observations, Points, Table


def confusion_table(
    pairs: Iterable[tuple[str, str]], truths: Sequence[str], calls: Sequence[str]
) -> Table:
    """A row for each truth and a column for each call, from pairs of the two."""
    counts = Counter(pairs)
    return Table(
        ["truth", *(f"called {call}" for call in calls)],
        [[truth, *(counts[truth, call] for call in calls)] for truth in truths],
    )


def nearest_within(points: Points, others: Points, reach: float) -> NDArray[np.intp]:
    """For each point, the nearest of `others` no further than `reach` along either axis, or -1."""
    from scipy.spatial import KDTree

    distance, nearest = KDTree(others).query(points, p=np.inf)
    return np.where(distance <= reach, nearest, -1)


def patches_over(points: Points, seen: Observations) -> NDArray[np.intp]:
    """The row of the patch that is best centred on each point, or -1 where none covers it."""
    return nearest_within(points, seen.centres, seen.patch_side / 2)
