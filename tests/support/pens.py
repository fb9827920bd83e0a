"""Synthetic pen strokes, drawn on the parts of real overviews that have none."""

import io

import cv2
import numpy as np
from PIL import Image

from slidescout.registry import Registry
from slidescout_contracts import Raster, SlideGeometry

GLASS = (242, 242, 242)
PENS = {
    "black": (45, 40, 48),
    "blue": (25, 55, 175),
    "green": (35, 125, 80),
    "turquoise": (30, 160, 190),
    "violet": (105, 45, 175),
    "red": (205, 35, 45),
    "orange": (240, 130, 35),
    "brown": (115, 70, 45),
}

# Overviews state no scale, so each µm/px is a guess. Boxes are left, top, right, bottom.
CLEAN = {
    "tuning": [
        ("pen_00043.jpg", 25, (0, 0.02, 1, 0.37)),
        ("pen_00015.jpg", 25, (0, 0, 1, 0.31)),
        ("pen_00253.jpg", 25, (0, 0, 1, 0.44)),
        ("pen_00281.jpg", 25, (0, 0.63, 0.8, 1)),
        ("tma_spots.jpeg", 16, (0, 0.35, 1, 0.82)),
    ],
    "held-out": [
        ("TCGA-CK-6747.jpg", 14, (0.25, 0, 1, 0.98)),
        ("pen_00001.jpg", 25, (0.5, 0, 1, 1)),
        ("pen_00057.jpg", 25, (0.64, 0, 1, 0.7)),
        ("pen_00113.jpg", 25, (0, 0, 0.46, 1)),
        ("pen_00295.jpg", 25, (0, 0.62, 1, 1)),
    ],
}


def field(colour=GLASS, shape=(400, 400)):
    noise = np.random.default_rng(0).integers(-1, 2, (*shape, 3))
    return (noise + colour).clip(0, 255).astype(np.uint8)


def detect(pixels, microns=8.0, method="colour", **options):
    """Whether each pixel of an overview is tissue, and whether it is ink."""
    height, width = pixels.shape[:2]
    overview = Raster(pixels, microns / 0.5)
    geometry = SlideGeometry(round(width * overview.cell), round(height * overview.cell), 0.5)
    mask = Registry.installed().create("tissue_method", method, options).detect(overview, geometry)
    places = mask.index(overview.centres(np.ones((height, width))))
    ink = getattr(mask, "ink", np.zeros_like(mask.values))
    return mask.values[places].reshape(height, width), ink[places].reshape(height, width)


def clean_overview(data, name, box):
    """A part with no pen, set on a wider sheet of its own glass."""
    whole = np.asarray(Image.open(data / "overviews" / name).convert("RGB"))
    left, top, right, bottom = (np.array(box) * (whole.shape[1::-1] * 2)).astype(int)
    glass = np.median(whole[whole.min(axis=2) > 230], axis=0).tolist()
    part = whole[top:bottom, left:right]
    return cv2.copyMakeBorder(part, *[120] * 4, cv2.BORDER_CONSTANT, value=glass)


def stroke(shape, microns, rng):
    """How thickly a felt tip lays ink: a wobbly ring, a line and a dot, streaked along the way."""
    height, width = shape
    tip = rng.uniform(300, 900) / microns
    turn = np.linspace(0, 2 * np.pi, 200)
    wobble = 1 + 0.08 * np.sin(3 * turn + rng.uniform(0, 6))
    reach = rng.uniform(0.25, 0.42, 2) * (width, height)
    ring = np.column_stack([np.cos(turn), np.sin(turn)]) * wobble[:, None] * reach
    line = np.linspace(*rng.uniform(0.05, 0.95, (2, 2)) * (width, height), 200)
    laid = np.zeros(shape, np.float32)
    for path in (ring + np.array([width, height]) / 2, line):
        along = np.gradient(path, axis=0)
        across = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
        for offset in np.arange(-tip / 2, tip / 2, 1.5):
            fibre = np.rint(path + offset * across).astype(np.int32)
            cv2.polylines(laid, [fibre], False, rng.uniform(0.75, 1.15), thickness=2)
    dot = np.rint(rng.uniform(0.05, 0.95, 2) * (width, height)).astype(int)
    cv2.circle(laid, dot.tolist(), round(0.7 * tip), 1.1, thickness=-1)
    grain = cv2.GaussianBlur(rng.normal(1, 0.15, shape).astype(np.float32), (0, 0), 1.5)
    return cv2.GaussianBlur(laid * grain, (0, 0), rng.uniform(15, 35) / microns)


def marked(pixels, laid, colour, opacity):
    """Ink absorbs light as a stain does. The result has been through JPEG, as a scan has."""
    passed = (np.array(colour, np.float32) / 255) ** (opacity * laid[..., None])
    buffer = io.BytesIO()
    Image.fromarray(np.rint(pixels * passed).astype(np.uint8)).save(buffer, "JPEG", quality=90)
    return np.asarray(Image.open(buffer))


def tally(pixels, microns, pen, rng):
    """Pairs of right and all pixels: of bare tissue, of ink on glass, and of ink over tissue."""
    # The truth owes nothing to the method: whatever is plainly pink or purple.
    tissue = np.minimum(pixels[..., 0], pixels[..., 2] + 10.0) - pixels[..., 1] >= 15
    glass = cv2.erode((pixels.min(axis=2) > 230).view(np.uint8), np.ones((7, 7))) > 0
    laid = stroke(tissue.shape, microns, rng)
    colour = (PENS[pen] + rng.integers(-15, 16, 3)).clip(5, 250)
    kept, _ = detect(marked(pixels, laid, colour, rng.uniform(0.4, 1.3)), microns)
    bare, inked = laid < 0.05, laid > 0.5
    cases = [(tissue & bare, kept), (glass & inked, ~kept), (tissue & inked, ~kept)]
    return np.array([((truth & right).sum(), truth.sum()) for truth, right in cases])
