"""Feeds a slide's patches to a classifier."""

import time
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np

from slidescout_contracts import Classifier, Corners, Mask, ModelError, Probabilities, SlideError

if TYPE_CHECKING:
    from ..slides.slide import Slide


class Progress(Protocol):
    def expect(self, patches: int) -> None:
        """That many more patches are about to be read."""

    def advance(self, patches: int) -> None: ...


class NoProgress:
    def expect(self, patches: int) -> None:
        pass

    def advance(self, patches: int) -> None:
        pass


@dataclass
class Microscope:
    """The `Look` of a real slide and a real model."""

    slide: "Slide"
    model: Classifier
    progress: Progress = field(default_factory=NoProgress)
    seconds: float = 0.0
    """The time spent so far on reading and classifying, which overlap."""

    def __call__(self, xy: Corners) -> tuple[Probabilities, Mask]:
        start = time.perf_counter()
        card = self.model.card
        probabilities = np.zeros((len(xy), len(card.classes)), np.float32)
        readable = np.zeros(len(xy), bool)
        self.progress.expect(len(xy))
        batches = self.slide.stream(xy, card.patch_px, card.mpp, self.model.runtime.batch_size)
        with closing(batches):
            for batch in batches:
                probabilities[batch.rows] = self.model.predict(batch.patches)
                readable[batch.rows] = batch.readable
                self.progress.advance(len(batch.rows))
        if not np.isfinite(probabilities[readable]).all():
            raise ModelError("the model gave NaN for some patches. Try --precision fp32.")
        self.seconds += time.perf_counter() - start
        return probabilities, readable


def require_mostly_readable(slide: "Slide", read: int, unreadable: int, limit: float) -> None:
    if unreadable > limit * (read + unreadable):
        raise SlideError(
            f"{slide.path}: {unreadable:,} of {read + unreadable:,} patches cannot be read, which "
            f"is over max_unreadable ({limit:.0%}). Copy or scan the slide again."
        )
