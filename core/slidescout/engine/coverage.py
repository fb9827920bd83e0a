"""How much of the tissue a run has seen."""

import cv2
import numpy as np

from slidescout_contracts import Observations, Scene


def coverage(scene: Scene, seen: Observations) -> dict[str, float]:
    """The widest gap is the diameter of the largest lesion that could lie between patches."""
    tiles = scene.tiles
    unseen = tiles.values & ~tiles.holding(seen.centres)
    # Glass bounds a gap as a patch does: a lesion lies in tissue.
    padded = np.pad(unseen, 1).view(np.uint8)
    reach = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_PRECISE).max()
    tile_um = scene.patch_side * scene.geometry.mpp
    return {
        "tissue_tiles": int(tiles.values.sum()),
        "sampled_share": 1 - int(unseen.sum()) / max(int(tiles.values.sum()), 1),
        "widest_gap_um": round(2 * float(reach) * tile_um),
    }
