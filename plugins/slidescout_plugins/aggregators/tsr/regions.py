"""Where the ratio is measured, and a fair sample of that place."""

import math
from dataclasses import replace

import numpy as np
import shapely

from slidescout_contracts import Evidence, Microns, Observations, Proposal

from ...spatial.density import tumour_in_boxes
from ...spatial.even import spread_evenly
from ...spatial.outlines import inside
from .ratio import independent_draws


def densest_box(evidence: Evidence, roi: shapely.Geometry, side_um: Microns) -> shapely.Polygon:
    """The square that holds most of the ROI's tumour."""
    scene, tiles = evidence.scene, evidence.scene.tiles
    region = tiles.values.copy()
    region[region] = inside(roi, tiles.centres())
    held = tumour_in_boxes(scene, evidence.observations, region, side_um)
    # A tumour smaller than the box fits it in many ways. The middle one is the natural choice.
    best = tiles.centres(held > held.max() - 0.5)
    x, y = best[np.linalg.norm(best - best.mean(axis=0), axis=1).argmin()]
    reach = scene.geometry.pixels(side_um) / 2
    return shapely.box(x - reach, y - reach, x + reach, y + reach)


def fair_sample(
    evidence: Evidence,
    region: shapely.Geometry,
    patches: int,
    purpose: str,
    *,
    afresh: bool = False,
) -> Observations:
    """A sample of `region` that is worth `patches` independent ones, as far as a budget allows.

    If the weighted patches at hand are too few, the tiles seen so far stand for themselves alone,
    however they were chosen, and a new even sample stands for the rest. That is always
    done for a region that must be sampled `afresh`, having been picked for what those patches show.
    """
    scene, seen = evidence.scene, evidence.observations
    seen = seen[inside(region, seen.centres)]
    at_hand = seen[seen.weight > 0]
    if not evidence.is_sparse or (not afresh and independent_draws(at_hand.weight) >= patches):
        return at_hand

    known = seen[(seen.xy % scene.patch_side == 0).all(axis=1) & scene.tiles.at(seen.centres)]
    known = replace(known, weight=np.ones(len(known)))
    unseen = scene.tiles.values & ~scene.tiles.holding(known.centres)
    rest = scene.tiles.centres(unseen)
    rest = rest[inside(region, rest)]
    if not len(rest):
        return known

    needed = len(rest) ** 2 / ((len(known) + len(rest)) ** 2 / patches + len(rest))
    count = math.ceil(needed)
    if count > evidence.patches_left:
        count = int(evidence.patches_left)
        weights = np.append(known.weight, np.full(count, len(rest) / max(count, 1)))
        if not count or independent_draws(weights) <= independent_draws(at_hand.weight):
            return at_hand
    chosen = rest[spread_evenly(rest, scene.patch_side, count, evidence.rng)]
    # Their weight holds within the region only, so they bring none to the slide's record.
    fresh = evidence.classify(Proposal(scene.corners(chosen), purpose, weight=0))
    return known.extended(
        replace(fresh, weight=np.full(len(fresh), len(rest) / max(len(fresh), 1)))
    )
