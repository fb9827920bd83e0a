"""Synthetic slides: the true class of each tile, and the true ROI."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from slidescout_contracts import Mask
from tests.support.scenes import GLASS, OTHER, STROMA, TUMOUR

from . import camelyon
from .fields import blob, highest, noise

TILES = 33_000
TILE_SIZES_UM = [74.25, 109.76]
SHAPES = ("compact", "irregular", "multiple", "camelyon")
HELD_OUT = 4800
"""The first seed of the reported layouts. Tune on lower ones, which get other CAMELYON16 slides."""


@dataclass(frozen=True)
class Layout:
    shape: str
    tile_um: float
    classes: NDArray[np.int64]
    roi: Mask

    @property
    def tiles(self) -> int:
        return int((self.classes != GLASS).sum())


def layout(seed: int, shape: str | None = None, tiles: int = TILES, tile_um: float = 0) -> Layout:
    rng = np.random.default_rng(seed)
    shape = shape or SHAPES[seed % len(SHAPES)]
    tile_um = rng.choice([tile_um] * 2 if tile_um else TILE_SIZES_UM)
    side = int(1.35 * np.sqrt(tiles))
    if shape == "camelyon":
        rank = (2 * (seed // len(SHAPES)) + (seed >= HELD_OUT)) % camelyon.LARGEST
        roi = camelyon.rasterised(rank, tile_um, side)
        nearness = 8 * noise(roi.shape, 15, rng) - ndimage.distance_transform_edt(~roi)
        tissue = roi | highest(nearness, tiles / roi.size, np.ones_like(roi))
    else:
        tissue = blob(np.ones((side, side), bool), np.full(2, side / 2), tiles, 0.1, rng)
        roi = _tumours(shape, tissue, rng)
    return filled(shape, tile_um, tissue, roi, rng)


def filled(shape: str, tile_um: float, tissue: Mask, roi: Mask, rng: np.random.Generator) -> Layout:
    """Stroma is 10% to 80% of the tumour, drifts across it, and in half the layouts clumps."""

    def texture(scale_um: float) -> NDArray[np.float64]:
        return noise(roi.shape, scale_um / tile_um, rng)

    wall = highest(texture(700), rng.uniform(0.2, 0.6), tissue)
    ring_um = rng.choice([0, 300, 2400])
    ring = ndimage.distance_transform_edt(~roi) * tile_um <= ring_um
    classes = np.where(wall | ring, STROMA, OTHER)

    clumps = rng.choice([0, 1.5]) * texture(rng.uniform(100, 200))
    grain = (rng.normal(size=roi.shape) + clumps) / np.hypot(1, clumps.std())
    classes[roi] = TUMOUR
    classes[highest(grain + 0.3 * texture(1200), rng.uniform(0.1, 0.8), roi)] = STROMA
    necrosis = highest(rng.normal(size=roi.shape) + texture(150), rng.uniform(0, 0.15), roi)
    classes[necrosis] = OTHER
    return Layout(shape, tile_um, np.where(tissue, classes, GLASS), roi)


def _tumours(shape: str, tissue: Mask, rng: np.random.Generator) -> Mask:
    """Together they take up to 10% to 40% of the tissue."""
    roi = np.zeros_like(tissue)
    if shape == "none":
        return roi
    count = rng.integers(2, 6) if shape == "multiple" else 1
    areas = rng.dirichlet(np.full(count, 2)) * rng.uniform(0.1, 0.4) * tissue.sum()
    ragged = {"compact": 0.06, "irregular": 0.35, "multiple": 0.15}[shape]
    for area in sorted(areas, reverse=True):
        room = ndimage.distance_transform_edt(tissue & ~roi)
        centre = rng.choice(np.argwhere(room >= min(np.sqrt(area / np.pi), 0.8 * room.max())))
        roi |= blob(tissue, centre, area, ragged, rng)
    return roi
