"""Classified patches, held column by column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._units import Corners, Mask, Pixels, Points, Probabilities

_COLUMNS = ("xy", "probabilities", "round", "purpose", "weight", "blurred")


@dataclass(frozen=True, eq=False)
class Observations:
    """One row for each patch classified, in the order proposed. Unreadable patches have none."""

    patch_side: Pixels
    classes: Sequence[str]
    roles: Mapping[str, Sequence[str]]
    xy: Corners
    probabilities: Probabilities
    round: NDArray[np.int32]
    """The round that proposed each patch, from 0."""
    purpose: NDArray[np.str_]
    weight: NDArray[np.float64]
    """How many tiles of tissue each row stands for. Ratios sum weights; they never count rows."""
    rounds: int = 0
    """How many rounds have finished, even those that added no row."""
    blurred: Mask = field(default_factory=lambda: np.empty(0, np.bool_))
    """Which patches are out of focus, so that their class is in doubt. By default, none."""

    def __post_init__(self) -> None:
        if len(self.blurred) != len(self):
            object.__setattr__(self, "blurred", np.zeros(len(self), np.bool_))

    @classmethod
    def empty(
        cls, patch_side: Pixels, classes: Sequence[str], roles: Mapping[str, Sequence[str]]
    ) -> Self:
        return cls(
            patch_side,
            classes,
            roles,
            xy=np.empty((0, 2), np.int64),
            probabilities=np.empty((0, len(classes)), np.float32),
            round=np.empty(0, np.int32),
            purpose=np.empty(0, np.str_),
            weight=np.empty(0),
        )

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    def extended(self, later: Self) -> Self:
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(later, name)]) for name in _COLUMNS
        }
        return replace(later, **columns)

    @property
    def centres(self) -> Points:
        return self.xy + self.patch_side / 2

    @property
    def calls(self) -> NDArray[np.intp]:
        """The index of each row's most probable class."""
        return self.probabilities.argmax(axis=1)

    def called(self, role: str) -> Mask:
        """Which rows have a most probable class that plays `role`."""
        return self._plays(role)[self.calls]

    def probability(self, role: str) -> NDArray[np.float32]:
        """Each row's probability, summed over the classes that play `role`."""
        return self.probabilities[:, self._plays(role)].sum(axis=1)

    def _plays(self, role: str) -> Mask:
        return np.isin(self.classes, self.roles[role])
