"""Reads the patches that the report shows: the surest and least sure of each class."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from slidescout_contracts import ModelCard, Mpp, Observations
from slidescout_contracts.reading import Image

if TYPE_CHECKING:
    from ..slides.slide import Slide

EACH_END = 3
MOST_CLASSES = 12
"""Of a model with more, those called most often are shown."""
LARGEST_PX = 224


@dataclass(frozen=True, eq=False)
class Example:
    row: int
    """Its row of the observations."""
    probability: float
    pixels: Image


type Examples = Mapping[str, list[Example]]
"""By class, from the most probable down. A class that was never called in focus has no entry."""


def read_examples(slide: Slide, seen: Observations, card: ModelCard) -> Examples:
    chosen = _chosen_rows(seen)
    rows = [row for each in chosen.values() for row in each]
    size = min(card.patch_px, LARGEST_PX)
    pixels = {}
    batches = slide.stream(seen.xy[rows], size, Mpp(card.mpp * card.patch_px / size), batch_size=8)
    with closing(batches):
        for batch in batches:
            for place in np.flatnonzero(batch.readable):
                pixels[rows[batch.rows[place]]] = batch.patches[place].copy()
    return {
        seen.classes[index]: [
            Example(row, float(seen.probabilities[row, index]), pixels[row])
            for row in each
            if row in pixels
        ]
        for index, each in chosen.items()
    }


def _chosen_rows(seen: Observations) -> dict[int, list[int]]:
    calls = np.where(seen.blurred, -1, seen.calls)
    called, counts = np.unique(calls[~seen.blurred], return_counts=True)
    chosen = {}
    for index in np.sort(called[np.argsort(-counts, kind="stable")[:MOST_CLASSES]]).tolist():
        rows = np.flatnonzero(calls == index)
        rows = rows[np.argsort(-seen.probabilities[rows, index], kind="stable")]
        chosen[index] = np.delete(rows, slice(EACH_END, -EACH_END)).tolist()
    return chosen
