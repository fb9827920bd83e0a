"""The aggregator contract, checked."""

import numpy as np
import shapely

from .._aggregating import Aggregator, Result
from .._plugin import Host, Plugin
from ..hosting.blame import BreachError
from ..hosting.guards import checked_result
from ._examining import Examiner
from ._slides import SMALL_SLIDES, SyntheticSlide
from ._trial import InstalledHost, Settings, given, on_trial

_SPARSE = 5


def check_aggregator(
    plugin: Plugin[Aggregator], options: Settings = None, host: Host | None = None
) -> None:
    """It gives finite, storable results after any sampler, and carries nothing between slides."""
    with on_trial("aggregator", plugin, options) as new:
        aggregator = new()
        examiner = Examiner(aggregator.needs, host or InstalledHost())
        aggregator.prepare(examiner.setup)

        def result_of(slide: SyntheticSlide, one_tile_in: int) -> Result:
            with given(f"{slide.name}, {'sparsely' if one_tile_in > 1 else 'fully'} sampled"):
                result = checked_result(aggregator.aggregate(examiner.examine(slide, one_tile_in)))
                _require_drawable(result)
            return result

        densities = [1] if examiner.needs.every_tile else [_SPARSE, 1]
        first, *_ = [result_of(slide, each) for each in densities for slide in SMALL_SLIDES]
        again = result_of(SMALL_SLIDES[0], densities[0])
        if (first.values, first.figures) != (again.values, again.figures):
            raise BreachError(
                "gave one slide two results, so it keeps state or draws on more than `evidence.rng`"
            )


def _require_drawable(result: Result) -> None:
    for key, table in result.tables.items():
        if any(len(row) != len(table.columns) for row in table.rows):
            raise BreachError(f"gave the table '{key}' a row that does not fit its columns")
    for key, layer in result.layers.items():
        if layer.raster.values.ndim != 2 or np.isinf(layer.raster.values).any():
            raise BreachError(f"gave the layer '{key}' cells that are not one number or NaN each")
    for key, outlines in result.outlines.items():
        if not all(shapely.is_valid(outline.geometry) for outline in outlines):
            raise BreachError(f"gave '{key}' an outline that is not a valid shape")
