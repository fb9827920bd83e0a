"""The `lesions` aggregator: each region of tumour, with its place, confidence, size and class."""

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from pydantic import Field

from slidescout_contracts import (
    Aggregator,
    Evidence,
    Figure,
    Needs,
    Options,
    Outline,
    Plugin,
    Raster,
    Result,
    SlideGeometry,
    Table,
)

from .signed_heatmap import SIGNED_HEATMAP, signed_heatmap_of

if TYPE_CHECKING:
    from .regions import Region

LESIONS = "lesions"

_CLASSES = (
    (0.2, "isolated tumour cells", "#cc79a7"),
    (2.0, "micrometastasis", "#e69f00"),
    (np.inf, "macrometastasis", "#222222"),
)
"""The greatest dimension in mm, that limit included; the name; the colour."""

_CHALLENGE_COLUMNS = ("confidence", "x", "y")
_METHOD = "Greatest dimension of connected tumour patches, good to about one patch"


class LesionOptions(Options):
    """List the regions of tumour, classed by the clinical limits of 0.2 mm and 2 mm."""

    threshold: float = Field(0.5, ge=0.5, lt=1)
    """A lesion is made of patches whose tumour probability is above this."""


class LesionAggregator(Aggregator):
    needs = Needs(results=(SIGNED_HEATMAP,))

    def __init__(self, options: LesionOptions) -> None:
        self._threshold = options.threshold

    def aggregate(self, evidence: Evidence) -> Result:
        from .regions import Regions  # It loads scipy.

        heatmap, geometry = signed_heatmap_of(evidence), evidence.scene.geometry
        regions = Regions(heatmap.values, self._threshold).largest()
        found = [_lesion(region, heatmap, geometry) for region in regions]
        lesions = [lesion for lesion, _ in found]
        rows = [[lesion[column] for column in _CHALLENGE_COLUMNS] for lesion in lesions]
        return Result(
            {LESIONS: lesions},
            figures=_figures(lesions) if heatmap.values.any() else [],
            outlines={LESIONS: [outline for _, outline in found]},
            tables={LESIONS: Table(_CHALLENGE_COLUMNS, rows, header=False)},
        )


def _lesion(
    region: Region, heatmap: Raster[np.float32], geometry: SlideGeometry
) -> tuple[dict[str, Any], Outline]:
    x, y = region.peak * heatmap.cell + heatmap.origin
    confidence = float(region.probabilities.max())
    size = round(region.diameter * heatmap.cell * geometry.mpp / 1000, 4)
    area = geometry.mm2(region.area * heatmap.cell**2)
    name, colour = next((name, colour) for limit, name, colour in _CLASSES if size <= limit)
    lesion = {
        "x": int(x),
        "y": int(y),
        "confidence": confidence,
        "size_mm": size,
        "area_mm2": area,
        "class": name,
    }
    shape = shapely.transform(region.outline, lambda xy: xy * heatmap.cell + heatmap.origin)
    on_slide = shapely.intersection(shape, shapely.box(0, 0, geometry.width, geometry.height))
    measurements = {"Confidence": confidence, "Size mm": size, "Area mm^2": area}
    return lesion, Outline(on_slide, name.capitalize(), colour, measurements)


def _figures(lesions: list[dict[str, Any]]) -> list[Figure]:
    size, text = 0.0, "none found"
    if lesions:
        size, name = max((lesion["size_mm"], lesion["class"]) for lesion in lesions)
        text = f"{size:.2f} mm, {name}"
    return [
        Figure(LESIONS, "Lesions", len(lesions), f"{len(lesions):,}"),
        Figure("largest_lesion_mm", "Largest lesion", size, text, _METHOD, lead=True),
    ]


PLUGIN = Plugin(LESIONS, LesionOptions, LesionAggregator)
