"""The 51 features of a signed heatmap. Areas are in mm², lengths in mm, and what is absent is 0."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Microns

if TYPE_CHECKING:
    from .regions import Region

DEFINITIONS = 1
"""Raise this when a feature's meaning changes: stored forests depend on it."""

THRESHOLDS_PERCENT = (50, 60, 70, 80, 90)
_MODE_STEPS = 100
_STATISTICS = ("mean", "median", "mode", "variance", "std", "min", "max", "range", "sum_mm2")
_SHAPE = (
    *("area_mm2", "eccentricity", "extent", "box_area_mm2", "major_axis_mm"),
    *("max_probability", "mean_probability", "min_probability", "aspect_ratio", "solidity"),
)
FEATURE_NAMES = (
    *("tumour_percent", "tumour_regions", "largest_region_mm2"),
    *(f"{kind}_{name}" for kind in ("tumour", "normal") for name in _STATISTICS),
    *(f"{kind}_share_{each}" for each in THRESHOLDS_PERCENT for kind in ("area", "probability")),
    *(f"{rank}_{name}" for rank in ("first", "second") for name in _SHAPE),
)


def heatmap_features(signed: NDArray[np.float32], cell: Microns) -> dict[str, float]:
    """The paper's 21 features, then the 30 of the CAMELYON16 winners' line of work."""
    from .regions import Regions  # It loads scipy.

    cell_mm = cell / 1000
    tumour, normal = signed[signed > 0].astype(float), -signed[signed < 0].astype(float)
    tissue = max(len(tumour) + len(normal), 1)
    regions = Regions(signed, threshold=0)
    first, second, *_ = (*regions.largest(2), None, None)

    values = [
        100 * len(tumour) / tissue,
        regions.count,
        first.area * cell_mm**2 if first else 0,
        *_statistics(tumour, cell_mm),
        *_statistics(normal, cell_mm),
    ]
    for percent in THRESHOLDS_PERCENT:
        above = tumour[tumour > np.float32(percent / 100)]
        values += [len(above) / tissue, above.sum() / tissue]
    values += [*_shape(first, cell_mm), *_shape(second, cell_mm)]
    return dict(zip(FEATURE_NAMES, map(float, values), strict=True))


def _statistics(probabilities: NDArray[np.float64], cell_mm: float) -> list[float]:
    if not len(probabilities):
        return [0] * len(_STATISTICS)
    # Unrounded probabilities hardly ever repeat, so their mode would be noise.
    steps = np.rint(probabilities * _MODE_STEPS).astype(np.intp)
    low, high, variance = probabilities.min(), probabilities.max(), probabilities.var()
    return [
        probabilities.mean(),
        float(np.median(probabilities)),
        np.bincount(steps).argmax() / _MODE_STEPS,
        variance,
        math.sqrt(variance),
        low,
        high,
        high - low,
        probabilities.sum() * cell_mm**2,
    ]


def _shape(region: Region | None, cell_mm: float) -> list[float]:
    if region is None:
        return [0] * len(_SHAPE)
    (height, width), (major, minor) = region.mask.shape, region.axes
    probabilities = region.probabilities.astype(float)
    return [
        region.area * cell_mm**2,
        math.sqrt(1 - (minor / major) ** 2),
        region.area / (height * width),
        height * width * cell_mm**2,
        major * cell_mm,
        probabilities.max(),
        probabilities.mean(),
        probabilities.min(),
        width / height,
        region.area / region.convex_area,
    ]
