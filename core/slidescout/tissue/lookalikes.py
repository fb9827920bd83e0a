"""Finds ink whose colour tissue can have too: red as blood, violet or dark as nuclei."""

import math

import cv2
import numpy as np

from slidescout_contracts import Mask, Microns
from slidescout_contracts.reading import Image

from . import shapes
from .absorption import FAINTEST, Absorption
from .strokes import Piece, narrow_pieces, painted

_SURROUNDINGS, _SURROUNDINGS_CELLS = Microns(4000), 21
_LEAST_ADDED_DENSITY = 0.3
_LEAST_LENGTH, _LEAST_LENGTH_WITHIN_TISSUE = 3, 8
_FINEST_TIP = Microns(250)
_LEAST_HUE_GAP = 0.15
_LEAST_STAIN_BLUE, _MOST_STAIN_BLUE = 0.35, 0.7
_ROUGHEST, _ROUGHEST_IF_LIKE_STAIN = 0.06, 0.045


class Lookalikes:
    def __init__(self, image: Image, colour: Absorption, cell: Microns) -> None:
        self._colour, self._cell = colour, cell
        self._added = Absorption.of(_over_surroundings(image, cell))
        self._marked = colour.density > 2 * FAINTEST

    def continuing(self, ink: Mask) -> Mask:
        """The dark, narrow stretches that carry on from known ink."""
        if not ink.any():
            return ink
        colour, added = self._colour, self._added
        dark = (colour.red * colour.density > 0.9) & (added.red * added.density > 0.5)
        pieces = narrow_pieces(dark & ~ink, self._cell)
        touching = (piece for piece in pieces if piece.rim_share(ink) > 0.01)
        return painted((piece for piece in touching if not self._is_nuclei(piece)), like=ink)

    def strokes(self, ink: Mask) -> Mask:
        """What has the form of a stroke, apart from known ink."""
        added = self._added
        stands_out = (added.density > _LEAST_ADDED_DENSITY) & ~ink
        warm = (added.blue > 0.5) & (added.red < 0.3)
        dusky = (added.blue > 0.55) & (added.red > 0.25)
        violet = added.blue < 0.4
        strokes = [
            piece
            for hue in (warm, dusky, violet)
            for piece in narrow_pieces(stands_out & hue, self._cell)
            if self._is_stroke(piece)
        ]
        if not strokes:
            return np.zeros_like(ink)
        return shapes.spread(painted(self._unlike_tissue(strokes, ink), like=ink), stands_out, 2)

    def _is_nuclei(self, piece: Piece) -> bool:
        """Tumour and lymphocytes can be as dark as ink, and a pen often touches them."""
        stained = _LEAST_STAIN_BLUE <= piece.hue(self._added).blue <= _MOST_STAIN_BLUE
        return stained and piece.roughness(self._colour.density) >= _ROUGHEST_IF_LIKE_STAIN

    def _is_stroke(self, piece: Piece) -> bool:
        """The nearer its colour is to a stain's, the more is asked, since it could be tumour."""
        blue, density = piece.hue(self._added).blue, self._colour.density
        on_glass = 1 - piece.rim_share(self._marked)
        if on_glass < 0.5 and piece.width * self._cell < _FINEST_TIP:
            return False
        if blue > _MOST_STAIN_BLUE:
            formed = piece.length > _LEAST_LENGTH or on_glass > 0.9
            return formed and piece.roughness(density) < _ROUGHEST
        least = _LEAST_LENGTH if on_glass > 0.2 else _LEAST_LENGTH_WITHIN_TISSUE
        formed = piece.length > least and not _LEAST_STAIN_BLUE <= blue <= 0.5
        return formed and piece.roughness(density) < _ROUGHEST_IF_LIKE_STAIN

    def _unlike_tissue(self, strokes: list[Piece], ink: Mask) -> list[Piece]:
        """A needle core has that form too, but has the hue of the slide's other tissue, if any."""
        rest = self._marked & ~shapes.grown(ink | painted(strokes, like=ink), 4)
        if not rest.any():
            return [each for each in strokes if each.hue(self._added).blue > _MOST_STAIN_BLUE]
        usual = self._colour.hue(rest)
        return [it for it in strokes if math.dist(it.hue(self._added), usual) > _LEAST_HUE_GAP]


def _over_surroundings(image: Image, cell: Microns) -> Image:
    """The image as if all that is several mm wide were glass. That leaves a stroke's own colour."""
    height, width = image.shape[:2]
    shrink = max(1, min(round(_SURROUNDINGS / _SURROUNDINGS_CELLS / cell), height, width))
    around = cv2.medianBlur(shapes.shrunk(image, shrink), _SURROUNDINGS_CELLS)
    # At an edge the darker side counts, or the rim of dark tissue would stand out like a stroke.
    around = cv2.erode(around, np.ones((3, 3), np.uint8))
    return np.asarray(cv2.divide(image, cv2.resize(around, (width, height)), scale=255), np.uint8)
