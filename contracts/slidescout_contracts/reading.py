"""Contracts for plugins that read slides and find tissue."""

from typing import Protocol

import numpy as np

from ._geometry import Raster, SlideGeometry


class Reader(Protocol):
    """Opens the slide formats that it knows."""


class TissueMethod(Protocol):
    def detect(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> Raster[np.bool_]:
        """Tell tissue from glass in an RGB overview of the whole slide."""
