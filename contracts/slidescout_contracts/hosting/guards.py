"""Refuses what a classifier, an aggregator or a metric must not return."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from .._aggregating import Result, Table
from .._card import ModelCard
from .._classifying import Classifier, Runtime
from .._scoring import Scores
from .._units import Patches, Probabilities
from .blame import BreachError, blamed_on

_ROUNDING = 0.01


def require_a[Wanted](wanted: type[Wanted], given: object) -> Wanted:
    if not isinstance(given, wanted):
        raise BreachError(f"gave {type(given).__name__} in place of {wanted.__name__}")
    return given


def are_probabilities(output: NDArray[Any]) -> bool:
    in_range = np.all((output >= 0) & (output <= 1 + _ROUNDING))
    sums_to_one = np.all(np.abs(output.sum(axis=1) - 1) <= _ROUNDING)
    return bool(in_range and sums_to_one)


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
            output = require_a(np.ndarray, self.model.predict(patches))
            expected = [len(patches), len(self.card.classes)]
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
