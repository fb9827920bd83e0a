"""Runs samplers and aggregators on a map of true classes, with no slide and no model."""

import numpy as np

from slidescout.config.run import load_config
from slidescout.engine.method import Method
from slidescout.models import PluginHost
from slidescout.registry import Registry
from slidescout_contracts import ModelCard, Raster, Scene, SlideGeometry
from slidescout_plugins.aggregators.roi import roi_of
from slidescout_plugins.spatial.outlines import inside

GLASS, OTHER, STROMA, TUMOUR = -1, 0, 1, 2
SIDE, MPP = 224, 0.49
TILE_MM2 = (SIDE * MPP / 1000) ** 2
CARD = ModelCard(
    format=1,
    classes=["other", "stroma", "tumour"],
    patch_px=SIDE,
    mpp=MPP,
    roles={"tumour": ["tumour"], "stroma": ["stroma"]},
)


def scene_of(layout, annotations=None, mpp=MPP):
    """`layout` holds one class for each tile."""
    rows, columns = layout.shape
    geometry = SlideGeometry(columns * SIDE, rows * SIDE, mpp)
    return Scene(geometry, Raster(layout != GLASS, SIDE), SIDE, annotations)


def look_at(layout):
    """A classifier that sees the class under each patch's centre."""

    def look(xy):
        calls = Raster(layout, SIDE).at(xy + SIDE / 2).clip(0)
        return np.eye(3, dtype=np.float32)[calls], np.ones(len(xy), bool)

    return look


def examine(layout, *, annotations=None, registry=None, look=None, mpp=MPP, **settings):
    """The engine's findings, with `settings` over the default recipe."""
    method = Method(load_config(None, settings), PluginHost(registry or Registry.installed()))
    scene = scene_of(layout, annotations, mpp)
    return method.apply("synthetic", scene, CARD, look or look_at(layout))


def disc(shape, centre, radius):
    rows, columns = np.indices(shape) + 0.5
    return np.hypot(rows - centre[0], columns - centre[1]) <= radius


def tumour_in(region, stroma_fraction, seed=0):
    """Other tissue everywhere, but for a random mix of tumour and stroma in `region`."""
    mix = np.where(
        np.random.default_rng(seed).random(region.shape) < stroma_fraction, STROMA, TUMOUR
    )
    return np.where(region, mix, OTHER)


def roi_mask(findings):
    """Which tiles have their centre in the ROI."""
    tiles = findings.scene.tiles
    centres = tiles.centres(np.ones_like(tiles.values))
    return inside(roi_of(findings), centres).reshape(tiles.values.shape)


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())
