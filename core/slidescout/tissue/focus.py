"""Tells whether a patch is out of focus."""

import math
from dataclasses import dataclass
from typing import Self

import cv2

from slidescout_contracts import Mpp
from slidescout_contracts.reading import Image

_FINEST_DETAIL = Mpp(0.5)
_SCALE_TOLERANCE = 1.1
_LEAST_SHARPNESS = 0.40
_FAINT, _LEAST_FAINT_SHARPNESS = 6.0, 0.45
_BARE_GLASS = 2.0


@dataclass(frozen=True)
class Focus:
    """Compares how much colour changes over one step with how much it changes over three.

    Where blur has smoothed all detail, change is proportional to distance and the ratio nears 1/3.
    Contrast cancels out, so pale, even stroma counts as sharp as long as its fibres are.
    """

    step: int = 1
    """In pixels, along the diagonal."""

    @classmethod
    def at(cls, patch_mpp: Mpp, slide_mpp: Mpp) -> Self:
        """Neither optics nor an enlarged scan give detail at every pixel, so none is asked for."""
        return cls(math.ceil(max(_FINEST_DETAIL, slide_mpp) / patch_mpp / _SCALE_TOLERANCE))

    def is_blurred(self, patch: Image) -> bool:
        middle = _change(patch, 3 * self.step)
        if middle > _BARE_GLASS and _change(patch, self.step) < _LEAST_SHARPNESS * middle:
            return True
        if middle > _FAINT:
            return False
        # So little is left that noise would pass for detail, so the steps are made longer.
        far = _change(patch, 9 * self.step)
        return far > _BARE_GLASS and middle < _LEAST_FAINT_SHARPNESS * far


def _change(patch: Image, step: int) -> float:
    """The mean difference between pixels `step` apart, in one call that releases the GIL."""
    moved = patch[step:, step:]
    return cv2.norm(moved, patch[:-step, :-step], cv2.NORM_L1) / moved.size if moved.size else 0.0
