"""How much tumour a box would hold at each place."""

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Mask, Microns, Observations, Scene

from .cells import box_sums
from .mesh import Mesh
from .tally import OTHER, Tally, kinds_of

REACH_UM = 350
PRIOR_LOOKS = 6


def tumour_in_boxes(
    scene: Scene, seen: Observations, region: Mask, side_um: Microns
) -> NDArray[np.float64]:
    """The region's tumour tiles. One that is unseen counts by the share of tumour around it.

    Blurred tumour does not count, since no ratio could be measured there.
    """
    tally = Tally.of(scene, seen, kinds=np.where(seen.blurred, OTHER, kinds_of(seen)))
    reach, inside = REACH_UM / tally.tile_um, region[tally.looked]
    mesh, hits = Mesh(tally.looked, reach / 2), tally.hits * inside
    overall = (hits.sum() + 1) / (inside.sum() + 2)
    around = mesh.nearby(hits, reach) + PRIOR_LOOKS * overall
    tumour = mesh.raster(around / (mesh.nearby(inside, reach) + PRIOR_LOOKS))
    tumour[tally.looked] = tally.hits
    return box_sums(tumour * (region & tally.tissue), side_um / tally.tile_um)
