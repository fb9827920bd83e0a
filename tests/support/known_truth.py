"""A paved slide whose tumour outline and stroma fraction are known."""

from dataclasses import dataclass

import numpy as np
import shapely

import slidescout

from .paving import pave, tile_side
from .scenes import disc


@dataclass
class Agreement:
    dice: float
    true_stroma_fraction: float
    roi_stroma_fraction: float
    hotspot_stroma_fraction: float


def against_truth(folder, kather, mpp, stroma_fraction, shift=0.0, seed=0, **settings):
    """Pave a tumour 2 mm wide into other tissue, and analyse it. `shift` is in tiles."""
    rng, shape, side = np.random.default_rng(seed), (36, 40), tile_side(mpp)
    tumour = disc(shape, (18, 17), 13)
    bands = np.array(["mucosa", "stroma", "lympho", "debris", "adipose"])
    layout = bands[np.indices(shape)[1] * len(bands) // shape[1]]
    layout[tumour] = np.where(rng.random(tumour.sum()) < stroma_fraction, "stroma", "tumor")

    offset = round((2 + shift) * side)
    slide = pave(folder / "paved.tiff", layout, kather, mpp, offset=(offset, offset), seed=seed)
    analysis = slidescout.analyse(slide, **settings)

    top, left = np.argwhere(tumour).T * side + offset
    truth = shapely.union_all(shapely.box(left, top, left + side, top + side))
    roi = shapely.union_all([each.geometry for each in analysis.details["roi"].outlines["roi"]])
    ratios = analysis.results["tsr"]
    return Agreement(
        2 * (roi & truth).area / (roi.area + truth.area),
        (layout[tumour] == "stroma").mean(),
        ratios["roi"]["stroma_fraction"],
        ratios["hotspot"]["stroma_fraction"],
    )
