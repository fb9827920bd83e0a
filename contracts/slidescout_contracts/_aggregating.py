"""The aggregator contract. Aggregators return data; the engine writes and draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import shapely

from ._card import ModelCard
from ._classifying import Runtime
from ._geometry import Raster
from ._observations import Observations
from ._plugin import Host, Needs
from ._sampling import Proposal
from ._scene import Scene

type Scalar = str | int | float | bool | None


@dataclass(frozen=True)
class Figure:
    """A headline: a line of the report, and a column of `summary.csv` and the closing table."""

    column: str
    label: str
    value: Scalar
    text: str
    """The value as people read it, with its unit and any interval."""
    method: str = ""
    interval: tuple[float, float] | None = None
    """A 95% interval, which adds the columns `<column>_low` and `<column>_high`."""
    lead: bool = False
    """Whether it answers the recipe's question, and so comes first and large on the pages."""
    cut_off: float | None = None
    """For a share from 0 to 1: the threshold that the pages draw its interval against."""
    review: str = ""
    """Why a person should look at this slide, if they should. The pages mark it for review."""


@dataclass(frozen=True)
class Outline:
    """An area in level-0 pixels."""

    geometry: shapely.Geometry
    label: str
    """Its class in QuPath, and its group in ASAP."""
    colour: str = "#d55e00"
    measurements: Mapping[str, float] = field(default_factory=dict)
    caption: str = ""
    """What legends call it, if not `label`."""


@dataclass(frozen=True)
class Layer:
    """A picture to lay over the slide. Cells that are NaN stay clear."""

    title: str
    raster: Raster[np.float32]
    colours: Sequence[str]
    """`#rrggbb` stops, spread evenly from the first to the last of `limits`."""
    limits: tuple[float, float] = (0.0, 1.0)
    categories: Sequence[str] = ()
    """If given, a cell holds an index into these and `colours`, and `limits` is not used."""
    opacity: float = 0.6


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Scalar]]
    header: bool = True
    cohort: bool = False
    """Whether all slides' rows are also joined in one file, beside `summary.csv`."""


@dataclass(frozen=True)
class Result:
    """What one aggregator found. The keys of the last three fields name files."""

    values: Mapping[str, Any]
    """JSON data, stored in `result.json` under `results.<aggregator>`."""
    figures: Sequence[Figure] = ()
    outlines: Mapping[str, Sequence[Outline]] = field(default_factory=dict)
    """Each is written as `<key>.geojson`."""
    layers: Mapping[str, Layer] = field(default_factory=dict)
    """Each is written as `<key>.png`."""
    tables: Mapping[str, Table] = field(default_factory=dict)
    """Each is written as `<key>.csv`."""


class Evidence(Protocol):
    """One slide, as an aggregator sees it."""

    @property
    def name(self) -> str: ...

    @property
    def scene(self) -> Scene: ...

    @property
    def card(self) -> ModelCard: ...

    @property
    def observations(self) -> Observations:
        """All that has been classified, including what aggregators asked for."""

    @property
    def is_sparse(self) -> bool:
        """Whether the sampler may have left tissue unseen."""

    @property
    def patches_left(self) -> float:
        """What remains of the sampler's budget, or infinity.

        A round with more new places is thinned at random, and changes no weight.
        """

    @property
    def results(self) -> Mapping[str, Result]:
        """The results of earlier aggregators, by name."""

    @property
    def rng(self) -> np.random.Generator: ...

    @property
    def host(self) -> Host: ...

    def classify(self, proposal: Proposal) -> Observations:
        """Run one more round, and return the rows of the proposed places that could be read."""


@dataclass(frozen=True)
class Setup:
    """What all slides of a run share."""

    card: ModelCard
    runtime: Runtime
    config: Mapping[str, Any]
    """Every setting, with the defaults filled in."""


class Aggregator(Protocol):
    """Turns observations into results. One serves all slides, also those with no tissue."""

    needs: Needs = Needs()

    def prepare(self, setup: Setup) -> None:
        """Optional. It is called once, before any slide is opened, and may refuse the run."""
        return

    def aggregate(self, evidence: Evidence) -> Result: ...
