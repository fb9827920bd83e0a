"""Contracts for plugins that make models."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ._units import Mpp, Patches


class PatchSet(Protocol):
    """Labelled patches of one size, read on demand."""

    @property
    def name(self) -> str: ...

    @property
    def classes(self) -> Sequence[str]: ...

    @property
    def labels(self) -> NDArray[np.intp]:
        """Each patch's index into `classes`."""

    @property
    def groups(self) -> NDArray[np.str_] | None:
        """Each patch's patient or else slide, or None where the data does not say."""

    @property
    def patch_px(self) -> int: ...

    @property
    def mpp(self) -> Mpp | None: ...

    def read(self, indices: NDArray[np.intp]) -> Patches:
        """The pixels of those patches. Threads may call this at the same time."""


class Trainer(Protocol):
    """Makes a model folder from data."""


class Architecture(Protocol):
    """Builds a network."""
