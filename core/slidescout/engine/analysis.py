"""The outcome of analysing one slide."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from slidescout_contracts import Observations, Raster, Result, Scene

from .examples import Examples
from .record import Record
from .replay import Replay


@dataclass(frozen=True, eq=False)
class Analysis:
    record: Record
    """All that `result.json` holds."""
    observations: Observations
    details: Mapping[str, Result]
    """Each aggregator's whole result, with its outlines and layers."""
    scene: Scene
    overview: Raster[np.uint8]
    replay: Replay
    """The predictions, round by round, to be stored for a later run."""
    examples: Examples

    @property
    def status(self) -> str:
        return self.record.status

    @property
    def results(self) -> Mapping[str, Mapping[str, Any]]:
        """Each aggregator's values, as in `result.json`."""
        return self.record.results

    def __repr__(self) -> str:
        figures = "".join(f", {figure.label}: {figure.text}" for figure in self.record.figures)
        return f"<Analysis of {self.record.slide.name}: {self.status}{figures}>"

    def _repr_html_(self) -> str:
        from ..outputs.notebook import notebook_html

        return notebook_html(self)
