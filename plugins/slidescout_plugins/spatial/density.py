"""How much tumour a box would hold at each place."""

import numpy as np
from scipy import ndimage

from slidescout_contracts import Mask, Microns

from .mesh import Mesh, Values
from .tally import Tally

REACH_UM = 500
PRIOR_LOOKS = 3


def box_sums(values: Mask | Values, side: float) -> Values:
    """Over a square of about `side` cells: an odd count, so that it is centred on its cell."""
    cells = 2 * int(side / 2) + 1
    return ndimage.uniform_filter(values.astype(np.float64), cells, mode="constant") * cells**2


def tumour_in_boxes(tally: Tally, region: Mask, side_um: Microns) -> Values:
    """The region's tumour tiles. One that is unseen counts by the share of tumour around it."""
    reach, inside = REACH_UM / tally.tile_um, region[tally.looked]
    mesh, hits = Mesh(tally.looked, reach / 2), tally.hits * inside
    overall = (hits.sum() + 1) / (inside.sum() + 2)
    around = mesh.nearby(hits, reach) + PRIOR_LOOKS * overall
    tumour = mesh.raster(around / (mesh.nearby(inside, reach) + PRIOR_LOOKS))
    tumour[tally.looked] = tally.hits
    return box_sums(tumour * (region & tally.tissue), side_um / tally.tile_um)
