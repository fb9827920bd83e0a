"""Slides painted in flat colours, and a model that knows those colours."""

import numpy as np

from .models import colour_model
from .scenes import GLASS, OTHER, STROMA, TUMOUR, disc, tumour_in
from .slides import write_slide

PATCH_PX, MPP = 32, 2.0
COLOURS = {"other": (200, 120, 170), "stroma": (230, 130, 130), "tumor": (110, 50, 150)}
ROLES = {"tumour": ["tumor"], "stroma": ["stroma"]}


def painted_model(folder):
    return colour_model(folder, COLOURS, ROLES, PATCH_PX, MPP)


def paint(path, layout, mpp=MPP):
    return write_slide(path, painted_pixels(layout), mpp)


def painted_pixels(layout):
    """One patch for each cell of `layout`, with a little grain, as tissue has."""
    palette = np.zeros((4, 3), np.int16)
    palette[[OTHER, STROMA, TUMOUR]] = list(COLOURS.values())
    palette[GLASS] = 243
    pixels = palette[layout].repeat(PATCH_PX, axis=0).repeat(PATCH_PX, axis=1)
    grain = np.random.default_rng(0).integers(-25, 26, (*pixels.shape[:2], 1), np.int16)
    on_tissue = (layout != GLASS).repeat(PATCH_PX, axis=0).repeat(PATCH_PX, axis=1)[..., None]
    return (pixels + grain * on_tissue).astype(np.uint8)


def small_layout(stroma_fraction=0.3):
    """A round tumour of radius 10 tiles, in 30 x 36 tiles of tissue with glass around."""
    layout = tumour_in(disc((30, 36), (15, 20), 10), stroma_fraction)
    return np.pad(layout, 2, constant_values=GLASS)
