"""The metric contract."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ._aggregating import Outline, Scalar, Table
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
    def annotations(self) -> Annotations | None:
        """None where nothing is known. A slide that is labelled normal has no tumour outline."""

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
    joined: bool = True
    """Whether the points make a line."""
    diagonal: bool = False
    """Whether both axes run from 0 to 1, with the line on which they are equal."""


@dataclass(frozen=True)
class Scores:
    """The keys of `curves` and `tables` name files."""

    numbers: Mapping[str, Scalar]
    """Empty if no slide could be scored. None or NaN is a score that the slides cannot define."""
    curves: Mapping[str, Curve] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Why a slide is missing from some or all of the numbers, by its name."""
    note: str = ""
    """What a reader must know to understand the numbers."""


class Metric(Protocol):
    """Scores a cohort's results against its ground truth."""

    needs: Needs = Needs()

    def score(self, cases: Sequence[Case]) -> Scores:
        """Each case has the results, and any annotations, that `needs` names."""
