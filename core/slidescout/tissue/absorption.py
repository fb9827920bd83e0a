"""Colour as absorbed light, in which a stain's hue does not change with its thickness."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Mask
from slidescout_contracts.reading import Image

FAINTEST = 0.1
_DENSITY = -np.log(np.arange(1, 257, dtype=np.float32) / 256)


class Hue(NamedTuple):
    red: float
    blue: float


@dataclass(frozen=True, eq=False)
class Absorption:
    """Haematoxylin and eosin absorb green the most, so the others are given against green.

    In H&E, `red` is about 0.2 to 0.9 and `blue` 0.35 to 0.7. In grey, both are 1.
    """

    density: NDArray[np.float32]
    """The optical density of green, or `FAINTEST`."""
    red: NDArray[np.float32]
    blue: NDArray[np.float32]

    @classmethod
    def of(cls, image: Image) -> Self:
        """Glass must be white in `image`."""
        red, green, blue = (
            np.asarray(cv2.LUT(channel, _DENSITY), np.float32) for channel in cv2.split(image)
        )
        np.maximum(green, FAINTEST, out=green)
        return cls(green, np.divide(red, green, out=red), np.divide(blue, green, out=blue))

    def hue(self, cells: Mask, window: tuple[slice, slice] = np.s_[:, :]) -> Hue:
        """The median, over these cells of the window."""
        return Hue(*(float(np.median(each[window][cells])) for each in (self.red, self.blue)))
