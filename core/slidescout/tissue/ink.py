"""Finds pen marks, on glass or over tissue, in an overview whose glass is white."""

import numpy as np

from slidescout_contracts import Mask, Microns
from slidescout_contracts.reading import Image

from . import shapes
from .absorption import FAINTEST, Absorption
from .lookalikes import Lookalikes

_CELL = Microns(20)
_SMALLEST_MARK_MM2 = 0.02
_SPREAD = Microns(300)


def find_ink(image: Image, cell: Microns) -> Mask:
    """Which pixels, `cell` µm apart, are ink. They are judged at about 20 µm/px."""
    height, width = image.shape[:2]
    shrink = max(1, min(round(_CELL / cell), height, width))
    image, cell = shapes.shrunk(image, shrink), Microns(cell * shrink)
    colour = Absorption.of(image)
    ink, lookalikes = _by_colour(colour, cell), Lookalikes(image, colour, cell)
    ink |= lookalikes.continuing(ink)
    ink |= lookalikes.strokes(ink)
    ink = shapes.closed(ink, 2) | shapes.grown(ink, 1)
    ink = ink.repeat(shrink, axis=0).repeat(shrink, axis=1)
    return np.pad(ink, (0, shrink), mode="edge")[:height, :width]


def _by_colour(colour: Absorption, cell: Microns) -> Mask:
    """Green, blue, black and yellow, which H&E never is."""
    density, red, blue = colour.density, colour.red, colour.blue
    grey = np.minimum(red + 0.03, blue)
    green_or_blue = (red > 1.08) & (red * density > 0.3)
    yellow = (blue > 1.8) & (blue * density > 0.5)
    black = ((grey > 0.82) & (density > 0.4)) | ((grey > 0.72) & (density > 1))
    black |= grey * density > 1.8
    sure = shapes.opened(green_or_blue | yellow | black, 1)
    if not sure.any():
        return sure
    sure = shapes.without_specks(sure, _SMALLEST_MARK_MM2 * (1000 / cell) ** 2)
    # Where a stroke thins out, or tissue shows through, the colour is only a hint.
    hinted = (red > 0.95) | (blue > 1.1) | ((red > 0.8) & (blue < 0.42)) | (grey > 0.76)
    hinted |= (grey > 0.66) & (density > 1)
    visible = (density > FAINTEST) | (red > 2) | (blue > 2)
    return shapes.spread(sure, hinted & visible, round(_SPREAD / cell))
