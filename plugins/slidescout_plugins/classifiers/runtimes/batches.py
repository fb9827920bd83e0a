"""Checks what goes into a model and what comes out, a batch at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import (
    ModelCard,
    ModelError,
    Patches,
    Probabilities,
    Runtime,
    are_probabilities,
)

from .failures import BatchError


@dataclass
class BatchedClassifier:
    """The contracts' `Classifier`, around a function of one batch."""

    card: ModelCard
    runtime: Runtime
    source: Path
    forward: Callable[[Patches], NDArray[Any]]
    fixed_size: bool = False
    """Whether the graph takes no other batch size than the runtime's."""

    def predict(self, patches: Patches) -> Probabilities:
        self._check_patches(patches)
        probabilities = np.empty((len(patches), len(self.card.classes)), np.float32)
        done = 0
        while done < len(patches):
            size = self.runtime.batch_size
            try:
                probabilities[done : done + size] = self._classify(patches[done:][:size], size)
                done += size
            except BatchError as error:
                if not error.out_of_memory or self.fixed_size or size == 1:
                    raise
                self.runtime = replace(self.runtime, batch_size=size // 2)
        return probabilities

    def warm_up(self) -> None:
        """Fail now rather than mid-slide: a missing cuDNN shows only at the first convolution."""
        side, wanted = self.card.patch_px, self.runtime.batch_size
        self.predict(np.random.default_rng(0).integers(0, 256, (1, side, side, 3), np.uint8))
        if (size := self.runtime.batch_size) < wanted:
            note = f"Memory is short, so a batch holds {size} patches in place of {wanted}."
            self.runtime = replace(self.runtime, notes=(*self.runtime.notes, note))

    def _classify(self, patches: Patches, size: int) -> NDArray[Any]:
        batch = np.ascontiguousarray(patches)
        # On a GPU each new shape costs a cuDNN search.
        one_shape = self.fixed_size or self.runtime.device == "cuda"
        if one_shape and (missing := size - len(batch)):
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
