"""Checks what goes into a model and what comes out, a batch at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import ModelCard, ModelError, Patches, Probabilities, Runtime

_ROUNDING = 0.01


@dataclass(frozen=True)
class BatchedClassifier:
    """The contracts' `Classifier`, around a function of one batch."""

    card: ModelCard
    runtime: Runtime
    source: Path
    forward: Callable[[Patches], NDArray[Any]]
    one_shape: bool
    """Whether short batches are padded. On a GPU each new shape costs a cuDNN search."""

    def predict(self, patches: Patches) -> Probabilities:
        self._check_patches(patches)
        probabilities = np.empty((len(patches), len(self.card.classes)), np.float32)
        step = self.runtime.batch_size
        for start in range(0, len(patches), step):
            probabilities[start : start + step] = self._classify(patches[start : start + step])
        return probabilities

    def warm_up(self) -> None:
        """Fail now rather than mid-slide: a missing cuDNN shows only at the first convolution."""
        side = self.card.patch_px
        self.predict(np.random.default_rng(0).integers(0, 256, (1, side, side, 3), np.uint8))

    def _classify(self, patches: Patches) -> NDArray[Any]:
        batch = np.ascontiguousarray(patches)
        if self.one_shape and (missing := self.runtime.batch_size - len(batch)):
            batch = np.concatenate([batch, np.repeat(batch[-1:], missing, axis=0)])
        output = self.forward(batch)
        expected = (len(batch), len(self.card.classes))
        if output.shape != expected:
            raise ModelError(
                f"{self.source}: gives {list(output.shape)} for {expected[0]} patches, but the "
                f"card lists {expected[1]} classes. Correct the card's classes."
            )
        if not are_probabilities(output):
            raise ModelError(
                f"{self.source}: its outputs are not probabilities (finite, from 0 to 1, with a "
                "sum of 1). If they are logits, convert the model with `slidescout import-model`."
            )
        return output[: len(patches)]

    def _check_patches(self, patches: object) -> None:
        side = self.card.patch_px
        if not isinstance(patches, np.ndarray):
            given = f"a {type(patches).__name__}"
        elif patches.dtype != np.uint8 or patches.shape[1:] != (side, side, 3):
            given = f"{patches.dtype} {list(patches.shape)}"
        else:
            return
        raise ModelError(
            f"{self.source}: takes an array of uint8 RGB patches [N, {side}, {side}, 3], "
            f"but was given {given}."
        )


def are_probabilities(output: NDArray[Any]) -> bool:
    in_range = np.all((output >= 0) & (output <= 1 + _ROUNDING))
    sums_to_one = np.all(np.abs(output.sum(axis=1) - 1) <= _ROUNDING)
    return bool(in_range and sums_to_one)
