"""Other libraries, each reading one patch at a time from level 0, as their users do."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from slidescout_contracts import Corners

type Read = Callable[[Path, Corners, int, int], int]
"""Takes a slide, corners, a side in its pixels and a patch size. Gives the number read."""


def installed_readers() -> dict[str, Read]:
    readers = {"OpenSlide": _openslide, "fastslide": _fastslide, "tiffslide": _tiffslide}
    return {name: read for name, read in readers.items() if find_spec(name.lower())}


def _openslide(path: Path, xy: Corners, side: int, size_px: int) -> int:
    import openslide

    with openslide.OpenSlide(path) as slide:
        regions = (slide.read_region(at, 0, (side, side)).convert("RGB") for at in xy.tolist())
        return _resized(regions, size_px)


def _fastslide(path: Path, xy: Corners, side: int, size_px: int) -> int:
    import fastslide

    with fastslide.FastSlide.from_file_path(str(path)) as slide:
        slide.set_cache(64 << 20)
        regions = (slide.read_region(tuple(at), 0, (side, side)).numpy() for at in xy.tolist())
        return _resized(regions, size_px)


def _tiffslide(path: Path, xy: Corners, side: int, size_px: int) -> int:
    import tiffslide

    with tiffslide.TiffSlide(path) as slide:
        regions = (slide.read_region(at, 0, (side, side), as_array=True) for at in xy.tolist())
        return _resized(regions, size_px)


def _resized(regions, size_px: int) -> int:
    """With OpenCV's bilinear resize, which is the cheapest that anyone uses."""
    return sum(cv2.resize(np.asarray(each), (size_px, size_px)).ndim == 3 for each in regions)
