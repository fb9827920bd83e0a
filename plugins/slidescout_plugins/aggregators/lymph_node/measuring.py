"""The 51 features of a signed heatmap. Areas are in mm², lengths in mm, and what is absent is 0."""

import math

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Microns

from .regions import Region, Regions

DEFINITIONS = 1
"""Raise this when a feature's meaning changes: stored forests depend on it."""

THRESHOLDS_PERCENT = (50, 60, 70, 80, 90)
_MODE_STEPS = 100
_STATISTICS = ("mean", "median", "mode", "variance", "std", "min", "max", "range", "sum_mm2")
_SHAPE = (
    *("area_mm2", "eccentricity", "extent", "box_area_mm2", "major_axis_mm"),
    *("max_probability", "mean_probability", "min_probability", "aspect_ratio", "solidity"),
)


def heatmap_features(signed: NDArray[np.float32], cell: Microns) -> dict[str, float]:
    """The paper's 21 features, then the 30 of the CAMELYON16 winners' line of work."""
    cell_mm = cell / 1000
    tumour, normal = signed[signed > 0].astype(float), -signed[signed < 0].astype(float)
    tissue = max(len(tumour) + len(normal), 1)
    regions = Regions(signed, threshold=0)
    first, second, *_ = (*regions.largest(2), None, None)

    features = {
        "tumour_percent": 100 * len(tumour) / tissue,
        "tumour_regions": regions.count,
        "largest_region_mm2": first.area * cell_mm**2 if first else 0,
        **_named("tumour", _STATISTICS, _statistics(tumour, cell_mm)),
        **_named("normal", _STATISTICS, _statistics(normal, cell_mm)),
    }
    for percent in THRESHOLDS_PERCENT:
        above = tumour[tumour > np.float32(percent / 100)]
        features[f"area_share_{percent}"] = len(above) / tissue
        features[f"probability_share_{percent}"] = above.sum() / tissue
    features |= _named("first", _SHAPE, _shape(first, cell_mm))
    features |= _named("second", _SHAPE, _shape(second, cell_mm))
    return {name: float(value) for name, value in features.items()}


def _named(prefix: str, names: tuple[str, ...], values: list[float]) -> dict[str, float]:
    return {f"{prefix}_{name}": value for name, value in zip(names, values, strict=True)}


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


FEATURE_NAMES = tuple(heatmap_features(np.zeros((1, 1), np.float32), Microns(1)))
