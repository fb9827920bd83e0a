"""Finds tissue by a fixed threshold on brightness."""

from dataclasses import dataclass

import numpy as np

from slidescout_contracts import Raster, SlideGeometry

from .options import BrightnessOptions


@dataclass(frozen=True)
class Brightness:
    options: BrightnessOptions

    def detect(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> Raster[np.bool_]:
        red, green, blue = np.moveaxis(overview.values, 2, 0)
        total = red.astype(np.uint16) + green + blue
        return overview.with_values(total <= 3 * self.options.threshold)
