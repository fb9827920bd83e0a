"""The pathologists' outlines of the larger CAMELYON16 metastases (Ehteshami Bejnordi et al.)."""

import gzip
import json
import os
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import shapely

from slidescout_contracts import Mask

DATA = Path(os.environ.get("SLIDESCOUT_DATA", Path(__file__).parents[3] / "shared" / "data"))
MPP = 0.243
LARGEST = 20


@cache
def largest_outlines() -> list[shapely.Geometry]:
    """All lesions of a slide together, in µm, for the slides with the most tumour."""
    features = json.loads(gzip.decompress((DATA / "camelyon16/lesions.geojson.gz").read_bytes()))
    slides: dict[str, dict[str, list[shapely.Geometry]]] = defaultdict(lambda: defaultdict(list))
    for feature in features["features"]:
        about, outline = feature["properties"], shapely.geometry.shape(feature["geometry"])
        slides[about["slide"]][about["group"]].append(outline)
    by_area = sorted(slides.values(), key=lambda groups: -shapely.area(groups["positive"]).sum())
    tumours = [_joined(each["positive"]) - _joined(each["negative"]) for each in by_area[:LARGEST]]
    return [shapely.transform(tumour, lambda xy: xy * MPP) for tumour in tumours]


def rasterised(rank: int, tile_um: float, min_side: int) -> Mask:
    """One slide's lesions at their true size, in the middle of a square."""
    tumour = largest_outlines()[rank]
    low, high = np.reshape(tumour.bounds, (2, 2))
    side = max(min_side, int((high - low).max() / tile_um) + 20)
    x, y = (low + high)[:, None] / 2 + (np.arange(side) - side / 2) * tile_um
    shapely.prepare(tumour)
    return shapely.contains_xy(tumour, x[None, :], y[:, None])


def _joined(outlines: list[shapely.Geometry]) -> shapely.Geometry:
    return shapely.union_all(shapely.make_valid(outlines, method="structure"))
