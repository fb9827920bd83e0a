"""Tells whether a patch is out of focus."""

from dataclasses import dataclass

import cv2

from slidescout_contracts import Mpp
from slidescout_contracts.reading import Image


@dataclass(frozen=True)
class Focus:
    patch_mpp: Mpp
    slide_mpp: Mpp

    def is_blurred(self, patch: Image) -> bool:
        green = cv2.extractChannel(patch, 1)
        fine = cv2.norm(green[1:], green[:-1], cv2.NORM_L1)
        coarse = cv2.norm(green[8:], green[:-8], cv2.NORM_L1)
        return coarse > 4 * green.size and fine < 0.17 * coarse
