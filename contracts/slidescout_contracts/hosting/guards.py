"""Refuses what a classifier, an aggregator or a metric must not return."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from .._aggregating import Result, Table
from .._card import ModelCard
from .._classifying import Classifier, Runtime, are_probabilities
from .._errors import ConfigError
from .._scoring import Scores
from .._units import Corners, Patches, Probabilities
from ..reading import Image
from ..sharing import BlockClassifier, SharesOverlap
from .blame import BreachError, blamed_on


def require_a[Wanted](wanted: type[Wanted], given: object) -> Wanted:
    if not isinstance(given, wanted):
        raise BreachError(f"gave {type(given).__name__} in place of {wanted.__name__}")
    return given


@dataclass(frozen=True)
class GuardedClassifier:
    """A `Classifier` that gives probabilities, or an error that names its plugin."""

    name: str
    model: Classifier

    def __post_init__(self) -> None:
        require_a(ModelCard, self.card)
        require_a(Runtime, self.runtime)

    @property
    def card(self) -> ModelCard:
        return self.model.card

    @property
    def runtime(self) -> Runtime:
        return self.model.runtime

    def predict(self, patches: Patches) -> Probabilities:
        with blamed_on(f"classifier '{self.name}'"):
            return _checked_probabilities(self.model.predict(patches), len(patches), self.card)

    def for_blocks(self) -> BlockClassifier:
        if not isinstance(self.model, SharesOverlap):
            raise ConfigError(
                f"The classifier '{self.name}' cannot share work between patches. "
                "Leave share_overlap off, or choose another classifier."
            )
        with blamed_on(f"classifier '{self.name}'"):
            blocks = self.model.for_blocks()
            if require_a(int, blocks.block_px) <= self.card.patch_px:
                raise BreachError("takes blocks that are no larger than a patch")
        return _GuardedBlocks(self, blocks, blocks.block_px)


@dataclass(frozen=True)
class _GuardedBlocks:
    owner: GuardedClassifier
    blocks: BlockClassifier
    block_px: int

    def predict(self, block: Image, corners: Corners) -> Probabilities:
        with blamed_on(f"classifier '{self.owner.name}'"):
            output = self.blocks.predict(block, corners)
            return _checked_probabilities(output, len(corners), self.owner.card)


def _checked_probabilities(given: object, count: int, card: ModelCard) -> Probabilities:
    output, expected = require_a(np.ndarray, given), [count, len(card.classes)]
    if list(output.shape) != expected:
        raise BreachError(f"gave probabilities {list(output.shape)}, not {expected}")
    if not np.isfinite(output).all():
        raise BreachError("gave NaN or infinity as a probability")
    if not are_probabilities(output):
        raise BreachError("gave rows that are not probabilities from 0 to 1 with sum 1")
    return output


def checked_result(given: object) -> Result:
    result = require_a(Result, given)
    for place, value in _leaves("values", _mapping(result.values)):
        if not isinstance(value, str | int | float | None):
            kind = f"{type(value).__module__}.{type(value).__name__}"
            raise BreachError(f"gave {kind} for {place}, which is not JSON data")
    outlines = {
        key: [{**it.measurements, "bounds": _bounds(it.geometry)} for it in group]
        for key, group in result.outlines.items()
    }
    _require_finite(
        values=result.values,
        figures={it.column: [it.value, it.interval] for it in result.figures},
        outlines=outlines,
        tables=_rows(result.tables),
    )
    return result


def checked_scores(given: object) -> Scores:
    scores = require_a(Scores, given)
    _require_finite(
        numbers=_mapping(scores.numbers),
        curves={key: {"x": [*it.x], "y": [*it.y]} for key, it in scores.curves.items()},
        tables=_rows(scores.tables),
    )
    return scores


def _mapping(given: object) -> Mapping[str, object]:
    if not isinstance(given, Mapping):
        raise BreachError(f"gave {type(given).__name__} in place of a dict")
    return given


def _bounds(geometry: shapely.Geometry) -> list[float]:
    xy = shapely.get_coordinates(geometry)
    return [xy.min(initial=0), xy.max(initial=0)]


def _rows(tables: Mapping[str, Table]) -> dict[str, Any]:
    return {key: table.rows for key, table in tables.items()}


def _require_finite(**parts: object) -> None:
    for name, part in parts.items():
        for place, value in _leaves(name, part):
            if isinstance(value, float | np.floating) and not math.isfinite(value):
                shown = "NaN" if math.isnan(value) else "infinity"
                raise BreachError(f"gave {shown} for {place}, not a number or None")


def _leaves(place: str, data: object) -> Iterator[tuple[str, object]]:
    if isinstance(data, Mapping | list | tuple):
        for key, value in data.items() if isinstance(data, Mapping) else enumerate(data):
            yield from _leaves(f"{place}.{key}", value)
    else:
        yield place, data
