"""The metric contract."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ._aggregating import Outline, Table
from ._annotations import Annotations
from ._geometry import SlideGeometry
from ._observations import Observations
from ._plugin import Needs


class Case(Protocol):
    """The stored results of one slide, beside its ground truth."""

    @property
    def name(self) -> str: ...

    @property
    def geometry(self) -> SlideGeometry: ...

    @property
    def results(self) -> Mapping[str, Mapping[str, Any]]:
        """Each aggregator's values."""

    @property
    def observations(self) -> Observations: ...

    def outlines(self, key: str) -> Sequence[Outline]: ...

    @property
    def annotations(self) -> Annotations | None: ...

    @property
    def has_tumour(self) -> bool | None:
        """The slide's true label, if it has one."""

    @property
    def stroma_fraction(self) -> float | None:
        """The true S/(T+S), if a table gives it."""


@dataclass(frozen=True)
class Curve:
    x_label: str
    y_label: str
    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class Scores:
    numbers: Mapping[str, float | None]
    curves: Mapping[str, Curve] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)


class Metric(Protocol):
    """Scores a cohort's results against its ground truth."""

    needs: Needs = Needs()

    def score(self, cases: Sequence[Case]) -> Scores: ...
