"""Finds pen marks, on glass or over tissue, in an overview whose glass is white."""

import cv2
import numpy as np

from slidescout_contracts import Mask, Microns
from slidescout_contracts.reading import Image

from . import shapes
from .absorption import FAINTEST, Absorption
from .strokes import narrow_pieces, painted

_CELL = Microns(20)
_SMALLEST_MARK_MM2 = 0.02
_SPREAD = Microns(300)
_SURROUNDINGS = Microns(4000)
_SURROUNDINGS_CELLS = 21
_LEAST_HUE_GAP = 0.08
_HAEMATOXYLIN_BLUE = 0.33


def find_ink(image: Image, cell: Microns) -> Mask:
    """Which pixels, `cell` µm apart, are ink. They are judged at about 20 µm/px."""
    height, width = image.shape[:2]
    shrink = max(1, min(round(_CELL / cell), height, width))
    image, cell = shapes.shrunk(image, shrink), Microns(cell * shrink)
    colour, added = Absorption.of(image), Absorption.of(_over_surroundings(image, cell))
    ink = _by_colour(colour, cell)
    ink |= _dark_continuations(colour, added, ink, cell)
    ink |= _by_form(colour, added, ink, cell)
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


def _dark_continuations(colour: Absorption, added: Absorption, ink: Mask, cell: Microns) -> Mask:
    """Dense nuclei are as dark as thick ink, so darkness counts only where it extends a stroke."""
    if not ink.any():
        return ink
    dark = (colour.red * colour.density > 0.9) & (added.red * added.density > 0.5)
    pieces = narrow_pieces(dark & ~ink, cell)
    return painted((piece for piece in pieces if piece.rim_share(ink) > 0.01), like=ink)


def _by_form(colour: Absorption, added: Absorption, ink: Mask, cell: Microns) -> Mask:
    """Blood is red and nuclei are violet, so these colours count only in the form of a stroke."""
    marked, stands_out = colour.density > 2 * FAINTEST, (added.density > 0.3) & ~ink
    red = [
        piece
        for piece in narrow_pieces(stands_out & (added.blue > 0.6) & (added.red < 0.7), cell)
        if (piece.length > 3 or piece.rim_share(marked) < 0.1)
        and piece.roughness(colour.density) < 0.06
    ]
    # The bar is higher for violet, since what is lost by mistake could be tumour.
    violet = [
        piece
        for piece in narrow_pieces(stands_out & (added.blue < 0.4), cell)
        if piece.length > 3
        and piece.median(added.blue) < 0.35
        and piece.roughness(colour.density) < 0.045
    ]
    if not (red or violet):
        return np.zeros_like(ink)
    # A needle core has that form too, but it has the hue of the slide's other tissue, if any.
    rest = colour.blue[marked & ~shapes.grown(ink | painted(red + violet, like=ink), 4)]
    usual = float(np.median(rest)) if len(rest) else _HAEMATOXYLIN_BLUE
    strokes = [piece for piece in red if piece.median(added.blue) > usual + _LEAST_HUE_GAP]
    strokes += [piece for piece in violet if piece.median(added.blue) < usual - _LEAST_HUE_GAP]
    return shapes.spread(painted(strokes, like=ink), stands_out, 2)


def _over_surroundings(image: Image, cell: Microns) -> Image:
    """The image as if all that is several mm wide were glass. That leaves a stroke's own colour."""
    height, width = image.shape[:2]
    shrink = max(1, min(round(_SURROUNDINGS / _SURROUNDINGS_CELLS / cell), height, width))
    around = cv2.medianBlur(shapes.shrunk(image, shrink), _SURROUNDINGS_CELLS)
    # At an edge the darker side counts, or the rim of dark tissue would stand out like a stroke.
    around = cv2.erode(around, np.ones((3, 3), np.uint8))
    return np.asarray(cv2.divide(image, cv2.resize(around, (width, height)), scale=255), np.uint8)
