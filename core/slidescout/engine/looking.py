"""Feeds a slide's patches to a classifier."""

import time
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from slidescout_contracts import Classifier, Corners, ModelError, Probabilities, SlideError
from slidescout_contracts.quality import Condition, Conditions
from slidescout_contracts.sharing import BlockClassifier

from .overlap import Seen, look_in_blocks
from .progress import NoProgress, Progress

if TYPE_CHECKING:
    from ..slides.slide import Slide
    from ..slides.streaming import Batch, Flag


@dataclass
class Microscope:
    """The `Look` of a real slide and a real model."""

    slide: Slide
    model: Classifier
    progress: Progress = field(default_factory=NoProgress)
    blocks: BlockClassifier | None = None
    """The same model, to share work where patches overlap."""
    seconds: float = 0.0
    """The time spent so far on reading and classifying, which overlap."""

    def __call__(self, xy: Corners) -> tuple[Probabilities, Conditions]:
        from ..tissue.focus import Focus  # OpenCV is slow to import.

        start = time.perf_counter()
        card = self.model.card
        probabilities = np.zeros((len(xy), len(card.classes)), np.float32)
        conditions = np.zeros(len(xy), np.uint8)
        self.progress.expect(len(xy))
        focus = Focus.at(card.mpp, self.slide.geometry.mpp)
        with closing(self._look(xy, focus.is_blurred)) as parts:
            for rows, found, condition in parts:
                probabilities[rows], conditions[rows] = found, condition
                self.progress.advance(len(rows))
        if not np.isfinite(probabilities[conditions != Condition.UNREADABLE]).all():
            raise ModelError("the model gave NaN for some patches. Try --precision fp32.")
        self.seconds += time.perf_counter() - start
        return probabilities, conditions

    def _look(self, xy: Corners, is_blurred: Flag) -> Generator[Seen]:
        card, left = self.model.card, np.ones(len(xy), np.bool_)
        if self.blocks:
            with closing(look_in_blocks(self.slide, self.blocks, card, xy, is_blurred)) as parts:
                for part in parts:
                    left[part[0]] = False
                    yield part
        rows, size = np.flatnonzero(left), self.model.runtime.batch_size
        batches = self.slide.stream(xy[rows], card.patch_px, card.mpp, size, flag=is_blurred)
        with closing(batches), closing(_classified(batches, self.model)) as classified:
            for batch, found in classified:
                conditions = np.where(batch.flagged, Condition.BLURRED, batch.readable)
                yield rows[batch.rows], found, conditions


def _classified(
    batches: Iterable[Batch], model: Classifier
) -> Generator[tuple[Batch, Probabilities]]:
    def classified(batch: Batch) -> tuple[Batch, Probabilities]:
        return batch, model.predict(batch.patches)

    if (at_once := model.runtime.concurrency) == 1:
        yield from map(classified, batches)
        return
    # The reader reuses a batch's memory while that batch is still running.
    copies = (replace(batch, patches=batch.patches.copy()) for batch in batches)
    with ThreadPoolExecutor(at_once, thread_name_prefix="slidescout-classify") as threads:
        yield from threads.map(classified, copies, buffersize=at_once)


def require_mostly_readable(slide: Slide, read: int, unreadable: int, limit: float) -> None:
    if unreadable > limit * (read + unreadable):
        raise SlideError(
            f"{slide.path}: {unreadable:,} of {read + unreadable:,} patches cannot be read, which "
            f"is over max_unreadable ({limit:.0%}). Copy or scan the slide again."
        )
