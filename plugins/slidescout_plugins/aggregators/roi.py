"""The tumour's outline: the region of interest."""

from typing import Literal

import numpy as np
import shapely

from slidescout_contracts import (
    TUMOUR,
    Aggregator,
    Evidence,
    Figure,
    Needs,
    Outline,
    Plugin,
    Proposal,
    Result,
)

from ..spatial.clusters import ClusterOptions, clustered_region
from ..spatial.outlines import inside, trace
from ..spatial.tumour_region import RegionOptions, tumour_region

ROI = "roi"
AREA_METHOD = "The ROI: tumour, with the stroma inside it."


class RoiOptions(ClusterOptions, RegionOptions):
    """Outline the tumour, with the stroma inside it."""

    method: Literal["density", "dbscan"] = "density"
    """`dbscan` is the paper's. It reads the `cluster_` settings, and `density` reads the others."""
    tile_all_if_none: bool = True
    """When a sparse run confirms no tumour, classify all tissue before saying so."""


class RoiAggregator(Aggregator):
    needs = Needs(roles=(TUMOUR,))

    def __init__(self, options: RoiOptions) -> None:
        self._options = options

    def aggregate(self, evidence: Evidence) -> Result:
        parts = self._parts(evidence)
        if not parts and self._options.tile_all_if_none and evidence.is_sparse:
            _tile_all(evidence)
            parts = self._parts(evidence)

        areas = [evidence.scene.geometry.mm2(part.area) for part in parts]
        outlines = [
            Outline(part, "Tumor", measurements={"Area mm^2": area}, caption="Tumour outline (ROI)")
            for part, area in zip(parts, areas, strict=True)
        ]
        seen, total = evidence.observations, float(sum(areas))
        strays = ~inside(shapely.MultiPolygon(parts), seen.centres[seen.called(TUMOUR)])
        text = f"{total:.2f} mm²" if parts else "none found"
        return Result(
            {"area_mm2": total, "regions": len(parts), "tumour_patches_outside": int(strays.sum())},
            figures=[Figure("roi_area_mm2", "Tumour area", total, text, AREA_METHOD)],
            outlines={ROI: outlines},
        )

    def _parts(self, evidence: Evidence) -> list[shapely.Polygon]:
        geometry = evidence.scene.geometry
        find = clustered_region if self._options.method == "dbscan" else tumour_region
        parts = trace(find(evidence.scene, evidence.observations, self._options))
        on_slide = shapely.intersection(parts, shapely.box(0, 0, geometry.width, geometry.height))
        return [part for part in shapely.get_parts(on_slide) if part.area > 0]


def _tile_all(evidence: Evidence) -> None:
    scene, seen = evidence.scene, evidence.observations
    xy = scene.corners(scene.tiles.centres())
    evidence.classify(Proposal(xy, "completion", weight=1, earlier_weights=np.zeros(len(seen))))


def roi_of(evidence: Evidence) -> shapely.Geometry:
    """The region that this aggregator found earlier. It may be empty."""
    return shapely.union_all([each.geometry for each in evidence.results[ROI].outlines[ROI]])


PLUGIN = Plugin(ROI, RoiOptions, RoiAggregator)
