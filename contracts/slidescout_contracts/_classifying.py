"""The classifier contract."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from ._card import ModelCard
from ._plugin import Host
from ._units import Patches, Probabilities

type Device = Literal["auto", "cpu", "cuda"]
type Precision = Literal["auto", "fp32", "fp16", "int8"]

_ROUNDING = 0.01


@dataclass(frozen=True)
class Runtime:
    """How a classifier really runs."""

    device: Literal["cpu", "cuda"]
    precision: Literal["fp32", "fp16", "int8"]
    digest: str
    """The SHA-256 of the weights in use."""
    batch_size: int
    """The batch that it runs fastest on."""
    notes: tuple[str, ...] = ()
    """What the user should know, such as why a visible GPU is not used."""
    concurrency: int = 1
    """How many threads may be in `predict` at once. With two, a GPU copies while it computes."""


class Classifier(Protocol):
    @property
    def card(self) -> ModelCard: ...

    @property
    def runtime(self) -> Runtime: ...

    def predict(self, patches: Patches) -> Probabilities:
        """Classify any number of patches. The array is reused, so keep no reference to it."""


@dataclass(frozen=True)
class ModelRequest:
    folder: Path
    card: ModelCard
    device: Device
    precision: Precision
    host: Host


class ClassifierLoader(Protocol):
    """What a classifier plugin creates."""

    def load(self, request: ModelRequest) -> Classifier: ...


def are_probabilities(output: NDArray[Any]) -> bool:
    """Whether each row lies from 0 to 1 and sums to 1, but for rounding."""
    in_range = np.all((output >= 0) & (output <= 1 + _ROUNDING))
    sums_to_one = np.all(np.abs(output.sum(axis=1) - 1) <= _ROUNDING)
    return bool(in_range and sums_to_one)
