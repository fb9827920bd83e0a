"""Finds out what someone else's ONNX graph takes and gives, by running it as it is."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.special import softmax

from slidescout_contracts import ConfigError, ModelError, Patches, Probabilities, are_probabilities

from ..runtimes import sessions
from ..runtimes.failures import gist
from ..runtimes.signature import fixed_batch_size


class BareGraph:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._session = sessions.cpu_session(path)
        inputs = self._session.get_inputs()
        takes = ", ".join(f"{each.type} {each.shape}" for each in inputs)
        if [each.type for each in inputs] == ["tensor(uint8)"]:
            raise ModelError(
                f"{path}: takes {takes}, so it needs no import. Put it in a folder as model.onnx, "
                "with a card.json."
            )
        shape = inputs[0].shape if [each.type for each in inputs] == ["tensor(float)"] else []
        if len(shape) != 4 or 3 not in (shape[1], shape[3]):
            raise ModelError(
                f"{path}: takes {takes}. Export it with one float32 input, [N, 3, H, W] or "
                "[N, H, W, 3]."
            )
        self.layout: Literal["nchw", "nhwc"] = "nchw" if shape[1] == 3 else "nhwc"
        sides = shape[2:] if self.layout == "nchw" else shape[1:3]
        self._sides = [side for side in sides if isinstance(side, int)]
        self.batch = fixed_batch_size(self._session)

    def patch_px(self, told: int | None) -> int | None:
        sizes = {*self._sides, *([told] if told else [])}
        if len(sizes) > 1:
            raise ConfigError(
                f"{self._path}: takes {' x '.join(map(str, self._sides))} px. Patches have to be "
                "square, and --patch-px, if given, the same."
            )
        return next(iter(sizes), None)

    def scores(
        self, patches: Patches, mean: Sequence[float], std: Sequence[float]
    ) -> Probabilities:
        """The first output, one row for each patch."""
        images = ((patches / 255 - np.array(mean)) / np.array(std)).astype(np.float32)
        images = images.transpose(0, 3, 1, 2) if self.layout == "nchw" else images
        batches = (np.repeat(image[None], self.batch or 1, axis=0) for image in images)
        try:
            scores = np.stack([sessions.run(self._session, batch)[0] for batch in batches])
        except Exception as error:
            raise ModelError(
                f"{self._path}: fails on patches of {patches.shape[1]} px "
                f"({gist(error)}). Check --patch-px."
            ) from error
        if scores.dtype != np.float32 or np.prod(scores.shape[2:]) != 1:
            raise ModelError(
                f"{self._path}: gives {scores.dtype} {list(scores.shape[1:])} for a patch. "
                "Export a classifier whose first output is float32 [N, C]."
            )
        return scores.reshape(len(patches), -1)


def as_probabilities(
    scores: Probabilities, last_operator: str, path: Path
) -> tuple[Literal["logits", "probabilities"], Probabilities]:
    """What kind of scores these are, and the probabilities that they stand for."""
    if scores.shape[1] == 1:
        if last_operator == "Sigmoid":
            return "probabilities", np.hstack([1 - scores, scores])
        return "logits", softmax(np.hstack([np.zeros_like(scores), scores]), axis=1)
    if last_operator == "Sigmoid":
        raise ModelError(
            f"{path}: ends in a sigmoid, so a patch can have several classes or none. "
            "Export a model that chooses one class."
        )
    if are_probabilities(scores):
        return "probabilities", scores
    return "logits", softmax(scores, axis=1)
