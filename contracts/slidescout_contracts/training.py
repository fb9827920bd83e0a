"""Contracts for plugins that make models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ._classifying import Device
from ._plugin import Host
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
        """Each patch's patient or else slide: "" where it is unknown, and None if all are."""

    @property
    def patch_px(self) -> int: ...

    @property
    def mpp(self) -> Mpp | None: ...

    def read(self, indices: NDArray[np.intp]) -> Patches:
        """The pixels of those patches. Threads may call this at the same time."""


@dataclass(frozen=True)
class TrainingJob:
    data: Any
    """What the trainer learns from. For "patches" this is a `PatchSet`."""
    out: Path
    """The model folder to write. It is absent or empty."""
    device: Device
    seed: int
    host: Host
    tell: Callable[[str], None]
    """Shows the user a line of progress."""


class Trainer(Protocol):
    """Makes a model folder from data."""

    @property
    def learns_from(self) -> str:
        """The kind of data that it takes, such as "patches". It is never given another."""

    def train(self, job: TrainingJob) -> None:
        """Write `job.out`, whole or not at all."""


class Architecture(Protocol):
    """Builds a network."""

    def build(self, classes: int, patch_px: int, pretrained: bool) -> Any:
        """A `torch.nn.Module` from normalised float `[N, 3, H, W]` to logits `[N, classes]`.

        `pretrained` may change the starting weights and nothing else. While it trains, the network
        may give a tuple: the logits, then those of auxiliary heads. Its input is normalised as for
        ImageNet, unless it has timm's `pretrained_cfg` with another `mean` and `std`.
        """
