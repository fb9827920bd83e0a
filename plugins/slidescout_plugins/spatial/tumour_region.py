"""Finds where tumour calls are dense: tumour with the stroma between its nests."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import ndimage, special

from slidescout_contracts import TUMOUR, Mask, Microns, Observations, Options, Raster, Scene

EDGE_LEVEL = 0.45
"""A blurred edge lies halfway up. A little lower keeps stroma-rich margins in."""
MIN_CONTRAST = 0.1
"""How far the density of tumour calls must rise above that of false ones."""
MAX_FALSE_RATE = 0.15
MIN_EVIDENCE = 5.0
"""In nats, on top of the log of the number of patches, which is the price of searching."""

Field2d = NDArray[np.float32]


class RegionOptions(Options):
    smoothing_um: Microns = Field(Microns(150), gt=0, le=5000)
    """The finest scale at which tumour density is measured."""
    bridge_um: Microns = Field(Microns(450), ge=0)
    """Gaps in the tumour that are narrower than this are part of it."""
    max_hole_mm2: float = Field(2, ge=0)
    """Holes in the tumour that are smaller than this are part of it."""
    min_area_mm2: float = Field(0.05, ge=0)
    """Smaller regions are dropped."""


def tumour_region(scene: Scene, seen: Observations, options: RegionOptions) -> Raster[np.bool_]:
    """The tiles of the region. Patches may lie at any density, and some calls may be false."""
    tissue = scene.tiles.values
    tile_um = scene.patch_side * scene.geometry.mpp
    sigma = options.smoothing_um / tile_um
    looked, tumour = _tally(scene.tiles, seen)
    density = _density(tumour, looked, sigma)

    region = density > 2 * MIN_CONTRAST
    for _ in range(3):
        # One false call in 50 more patches: a slide that is all tumour has no others to go by.
        false_rate = (tumour[~region].sum() + 1) / (looked[~region].sum() + 50)
        false_rate = min(false_rate, MAX_FALSE_RATE)
        level_inside = _local_rate(tumour * region, looked * region, 4 * sigma, prior=0.5)
        rise = np.maximum(EDGE_LEVEL * (level_inside - false_rate), MIN_CONTRAST)
        region = tissue & (density > false_rate + rise)

    tile_mm2 = (tile_um / 1000) ** 2
    region = _confirmed(region, tumour, looked, false_rate, options.min_area_mm2 / tile_mm2)
    region |= tissue & _closed(region, options.bridge_um / tile_um / 2)
    return scene.tiles.with_values(_filled(region, options.max_hole_mm2 / tile_mm2))


def _tally(tiles: Raster[np.bool_], seen: Observations) -> tuple[Field2d, Field2d]:
    """Whether each tile was looked at, and the share of those looks that saw tumour."""
    shape = tiles.values.shape
    cells = np.ravel_multi_index(tiles.index(seen.centres), shape)
    looks = np.bincount(cells, minlength=tiles.values.size).reshape(shape)
    hits = np.bincount(cells[seen.called(TUMOUR)], minlength=tiles.values.size).reshape(shape)
    return (looks > 0).astype(np.float32), (hits / looks.clip(1)).astype(np.float32)


def _density(tumour: Field2d, looked: Field2d, sigma: float) -> Field2d:
    """Coarse to fine, so that each place is measured as finely as its patches allow."""
    density = np.zeros_like(tumour)
    for scale in (4, 2, 1):
        density = _local_rate(tumour, looked, scale * sigma, prior=density)
    return density


def _local_rate(hits: Field2d, looks: Field2d, sigma: float, prior: float | Field2d) -> Field2d:
    """The share of looks nearby that hit. The prior counts as one look."""

    def nearby(counts: Field2d) -> Field2d:
        blurred = ndimage.gaussian_filter(counts, sigma, mode="constant", truncate=3)
        return blurred * max(2 * np.pi * sigma**2, 1)

    return (nearby(hits) + prior) / (nearby(looks) + 1)


def _confirmed(
    region: Mask, tumour: Field2d, looked: Field2d, false_rate: float, min_tiles: float
) -> Mask:
    """The parts that are large enough, with more tumour calls than false ones could explain."""
    parts, _ = ndimage.label(region, np.ones((3, 3)))
    tiles, hits, looks = (np.bincount(parts.ravel(), w.ravel()) for w in (region, tumour, looked))
    expected = looks * false_rate
    evidence = special.rel_entr(hits, expected) + special.rel_entr(looks - hits, looks - expected)
    convincing = (hits > expected) & (evidence > np.log1p(looked.sum()) + MIN_EVIDENCE)
    return region & (convincing & (tiles >= min_tiles))[parts]


def _closed(region: Mask, radius: float) -> Mask:
    if not region.any():
        return region
    margin = int(min(radius, max(region.shape))) + 1
    grown = ndimage.distance_transform_edt(~np.pad(region, margin)) <= radius
    return (ndimage.distance_transform_edt(grown) > radius)[margin:-margin, margin:-margin]


def _filled(region: Mask, max_tiles: float) -> Mask:
    gaps, _ = ndimage.label(~np.pad(region, 1))
    small = np.bincount(gaps.ravel()) <= max_tiles
    small[gaps[0, 0]] = False
    return region | small[gaps[1:-1, 1:-1]]
