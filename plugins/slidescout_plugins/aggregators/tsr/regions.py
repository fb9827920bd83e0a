"""Where the ratio is measured, and a fair sample of that place."""

from dataclasses import replace

import numpy as np
import shapely
from scipy import ndimage

from slidescout_contracts import TUMOUR, Evidence, Microns, Observations, Proposal

from ...spatial.even import spread_evenly
from ...spatial.maps import nearest_map
from ...spatial.outlines import inside
from .ratio import effective_size


def densest_box(evidence: Evidence, roi: shapely.Geometry, side_um: Microns) -> shapely.Polygon:
    """The square that holds most of the ROI's tumour."""
    scene, seen = evidence.scene, evidence.observations
    calls = nearest_map(scene, seen, seen.called(TUMOUR))
    tumour = (calls.values == 1).astype(np.float64)
    tumour[tumour > 0] = inside(roi, calls.centres(tumour))

    side = scene.geometry.pixels(side_um)
    # An odd count of cells, so that the window is centred on its cell.
    cells = 2 * int(side / calls.cell / 2) + 1
    held = ndimage.uniform_filter(tumour, cells, mode="constant") * cells**2
    # A tumour smaller than the box fits it in many ways. The middle one is the natural choice.
    best = calls.centres(held > held.max() - 0.5)
    x, y = best[np.linalg.norm(best - best.mean(axis=0), axis=1).argmin()]
    return shapely.box(x - side / 2, y - side / 2, x + side / 2, y + side / 2)


def fair_sample(
    evidence: Evidence, region: shapely.Geometry, patches: int, purpose: str
) -> Observations:
    """The weighted patches in `region` if they are worth `patches`, or else a new even sample."""
    scene, seen = evidence.scene, evidence.observations
    at_hand = seen[(seen.weight > 0) & inside(region, seen.centres)]
    if not evidence.is_sparse or effective_size(at_hand.weight) >= patches:
        return at_hand

    tiles = scene.tiles.centres()
    tiles = tiles[inside(region, tiles)]
    chosen = tiles[spread_evenly(tiles, scene.patch_side, patches, evidence.rng)]
    # Their weight holds within the region only, so they bring none to the slide's record.
    sample = evidence.classify(Proposal(scene.corners(chosen), purpose, weight=0))
    return replace(sample, weight=np.full(len(sample), len(tiles) / max(len(sample), 1)))
