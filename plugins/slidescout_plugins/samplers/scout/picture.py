"""What the scout believes so far, and where another patch could change that."""

from functools import cached_property

import numpy as np

from slidescout_contracts import Mask, Microns, Observations, Scene

from ...aggregators.tsr.ratio import OUTLINE_EFFECT, Z_95
from ...spatial.belief import Belief, believe
from ...spatial.cells import box_sums, filled, grown
from ...spatial.density import tumour_in_boxes
from ...spatial.mesh import Values
from ...spatial.tally import Tally, kinds_of
from ...spatial.tumour_region import RegionOptions, confirmed

OUTLINE = RegionOptions()
FINEST_UM = Microns(330)
"""Coarser than the final outline, since it is worked out after every round."""
DOUBT_WIDTH = 0.25
"""A tile is in doubt within about this many standard deviations of the outline."""
ZONE_WIDTH = 0.2
"""The ratio's sample reaches this many standard deviations past the outline."""
MIN_DRAWS = 330
"""However lopsided the ratio, the sample also has to find the hotspot and any holes."""


class Picture:
    def __init__(self, scene: Scene, seen: Observations) -> None:
        self._scene, self._seen = scene, seen
        self._tally = Tally.of(scene, seen)

    @cached_property
    def _belief(self) -> Belief:
        return believe(self._tally, FINEST_UM)

    @cached_property
    def region(self) -> Mask:
        """The tiles of the tumours that are confirmed so far."""
        return confirmed(self._tally, self._belief, OUTLINE.min_area_mm2)

    def zone(self) -> Mask:
        """The region, with its holes and a margin into which it may yet grow."""
        open_to_doubt = self._belief.mean > -ZONE_WIDTH * self._belief.sd
        wider = grown(self.region) | (grown(self.region, 3) & open_to_doubt)
        return self._tally.tissue & filled(wider, OUTLINE.max_hole_mm2 / self._tally.tile_mm2)

    def doubt(self) -> Values:
        """Highest where a tile is as likely to lie in a tumour as not, and little is seen."""
        mean, sd = self._belief.mean, self._belief.sd
        mean = np.where(self.region, mean, mean.clip(max=0))  # Unconfirmed parts stay in doubt.
        return sd * np.exp(-0.5 * (mean / sd / DOUBT_WIDTH) ** 2)

    def rivalry(self, seen: Observations, side_um: Microns) -> Values:
        """Each tile's chance of lying in the box that holds the most tumour."""
        tally = Tally.of(self._scene, seen)
        side = side_um / tally.tile_um
        held = tumour_in_boxes(self._scene, seen, self.region, side_um)
        looks, unseen = (box_sums(self.region & x, side) for x in (tally.looked, ~tally.looked))
        error = 0.5 * unseen / np.sqrt(looks + 4) + 1  # The binomial error of `held`, at its most.
        chance = np.exp(-0.5 * ((held.max() - held) / error) ** 2)
        return (box_sums(chance / chance.sum(), side) * self.region).astype(np.float32)

    def rate_for(self, margin: float) -> float:
        """The share of the region to sample, for an interval of that half-width."""
        inside = self._seen[self.region[self._scene.tiles.index(self._seen.centres)]]
        tumour, stroma, other = np.bincount(kinds_of(inside), inside.weight, 3) + 1
        variance = OUTLINE_EFFECT * tumour * stroma / (tumour + stroma) ** 2
        counted_share = (tumour + stroma) / (tumour + stroma + other)
        draws = variance * (Z_95 / margin) ** 2 / counted_share
        return float(1 / (1 + self.region.sum() / max(draws, MIN_DRAWS)))
