"""Chooses the resolution to read, and brings its pixels to the size asked for."""

from collections.abc import Sequence

import cv2

from slidescout_contracts.reading import Image, Plane

TOLERANCE = 1.06
"""A plane this much too coarse still serves, so 0.2527 µm/px is halved for a model at 0.495."""

_MILD_SHRINK = 1.25

# We read on threads of our own, and OpenCV's would follow the host's cores, not our quota.
cv2.setNumThreads(0)


def planes_for(planes: Sequence[Plane], downsample: float) -> list[Plane]:
    """The planes that hold enough detail for `downsample`, the cheapest first."""
    fine_enough = [each for each in planes if each.level.downsample <= downsample * TOLERANCE]
    return fine_enough[::-1] or [planes[0]]


def resample(source: Image, out: Image) -> None:
    """Bicubic keeps sharpness near the same size. Beyond that, only averaging avoids aliasing."""
    if source.shape == out.shape:
        out[:] = source
        return
    height, width = out.shape[:2]
    method = cv2.INTER_CUBIC if len(source) <= height * _MILD_SHRINK else cv2.INTER_AREA
    cv2.resize(source, (width, height), dst=out, interpolation=method)
