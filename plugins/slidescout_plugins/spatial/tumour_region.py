"""Finds where tumour calls are dense: tumour with the stroma between its nests."""

import numpy as np
from pydantic import Field

from slidescout_contracts import Mask, Microns, Observations, Options, Raster, Scene

from .belief import Belief, believe
from .cells import box_sums, closed, filled, grown, parts_of
from .tally import Tally
from .votes import false_rate

MIN_EVIDENCE = 4.0
"""In nats, on top of the price of searching."""
COMPANY = 7.0
"""One sure part lends this much to the others, as far as tissue is unseen."""
RIM_PRICE = 0.3
"""In nats, for each look on a part's rim."""
FALSE_RATE_SLACK = 0.025
"""False calls may be this much commoner in one place than on the slide as a whole."""


class RegionOptions(Options):
    smoothing_um: Microns = Field(Microns(220), gt=0, le=5000)
    """The finest scale at which tumour density is measured."""
    bridge_um: Microns = Field(Microns(450), ge=0)
    """Gaps in the tumour that are narrower than this are part of it."""
    max_hole_mm2: float = Field(2, ge=0)
    """Holes in the tumour that are smaller than this are part of it."""
    min_area_mm2: float = Field(0.05, ge=0)
    """Smaller regions are dropped."""


def tumour_region(scene: Scene, seen: Observations, options: RegionOptions) -> Raster[np.bool_]:
    """The tiles of the region. Patches may lie at any density, and some calls may be false."""
    if not len(seen):
        return scene.tiles.with_values(np.zeros_like(scene.tiles.values))
    tally = Tally.of(scene, seen)
    region = confirmed(tally, believe(tally, options.smoothing_um), options.min_area_mm2)
    region |= tally.tissue & closed(region, options.bridge_um / tally.tile_um / 2)
    return scene.tiles.with_values(filled(region, options.max_hole_mm2 / tally.tile_mm2))


def confirmed(tally: Tally, belief: Belief, min_mm2: float) -> Mask:
    """The parts that are large enough, with more tumour calls than false ones could explain.

    A part was free to lie anywhere and to bend around any look on its rim, and pays for both.
    """
    region = ((belief.mean > 0) | _solid(tally)) & tally.tissue
    parts = parts_of(region)
    part, rim = parts[tally.looked], grown(tally.tissue & ~region)
    hits, looks, on_rim = (
        np.bincount(part, w, parts.max() + 1) for w in (tally.hits, None, rim[tally.looked])
    )
    rate = (hits / looks.clip(1)).clip(1e-9, 1 - 1e-9)
    false = false_rate(tally, part > 0) + FALSE_RATE_SLACK
    # The log-likelihood ratio of each part's own rate of tumour calls against the false rate.
    evidence = hits * np.log(rate / false) + (looks - hits) * np.log((1 - rate) / (1 - false))
    surplus = evidence - np.log1p(len(part)) - RIM_PRICE * on_rim
    possible = (np.bincount(parts.ravel()) * tally.tile_mm2 >= min_mm2) & (rate > false)
    possible[0] = False
    if (surplus[possible] > MIN_EVIDENCE).any():
        surplus += COMPANY * (tally.tissue & ~tally.looked).sum() / tally.tissue.sum()
    return (possible & (surplus > MIN_EVIDENCE))[parts]


def _solid(tally: Tally) -> Mask:
    """Tiles amid a majority of tumour. They show lesions too small to move the smooth field."""
    hits = np.zeros(tally.tissue.shape, np.uint8)
    hits[tally.looked] = tally.hits > 0.5
    return 2 * box_sums(hits, 3) > box_sums(tally.tissue, 3)
