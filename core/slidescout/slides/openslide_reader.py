"""Opens slides with OpenSlide, and takes the fast path for the levels that allow it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import PIL.Image
from openslide import OpenSlide, OpenSlideCache, OpenSlideError

from slidescout_contracts import SlideError
from slidescout_contracts.reading import Image, Level, Plane, Reader, StatedScale

from .handles import Handles
from .jpeg_tiles import jpeg_planes
from .tiff import TiledImage, tiled_images

# In other formats, tiles overlap or levels are padded, so a tile's index does not give its place.
_DIRECTLY_READ = ("aperio", "generic-tiff")
_CACHE_BYTES = 64 << 20
_MICRONS_IN = {"centimeter": 10_000, "inch": 25_400}


class OpenSlideReader(Reader):
    priority = -10

    def open(self, path: Path) -> "OpenSlideFile | None":
        vendor = OpenSlide.detect_format(path)
        # OpenSlide takes some truncated files for an unknown format, and opens others.
        images = tiled_images(path) if vendor in (None, *_DIRECTLY_READ) else []
        if vendor is None:
            return None
        try:
            return OpenSlideFile(path, images)
        except OpenSlideError as error:
            raise SlideError(
                f"{path}: OpenSlide cannot open it ({error}). "
                "If the file is whole, convert it to a tiled JPEG TIFF."
            ) from error


class OpenSlideFile:
    def __init__(self, path: Path, images: list[TiledImage]) -> None:
        self._path = path.absolute()
        self._cache = OpenSlideCache(_CACHE_BYTES)
        self._slides = Handles(self._open)
        self._files: Handles[BinaryIO] = Handles(lambda: self._path.open("rb", buffering=0))
        with self._slides.borrowed() as slide:
            properties = dict(slide.properties)
            sizes = zip(slide.level_dimensions, slide.level_downsamples, strict=True)
            self.levels = [Level(*size, downsample) for size, downsample in sizes]
        self._vendor = properties["openslide.vendor"]
        self.scales = list(_stated_scales(properties))
        x, y = (int(properties.get(f"openslide.bounds-{axis}", 0)) for axis in "xy")
        self.bounds_origin = (x, y)
        self.planes = [
            plane for index in range(len(self.levels)) for plane in self._planes(index, images)
        ]

    def close(self) -> None:
        self._slides.close()
        self._files.close()

    def _open(self) -> OpenSlide:
        slide = OpenSlide(self._path)
        slide.set_cache(self._cache)
        return slide

    def _planes(self, index: int, images: list[TiledImage]) -> list[Plane]:
        level, coarser = _unrounded(self.levels[index], self.levels[0]), self.levels[index + 1 :]
        image = next((each for each in images if each.size == (level.width, level.height)), None)
        # Aperio leaves out tiles of reduced levels by mistake; OpenSlide redraws them from below.
        if image and not (self._vendor == "aperio" and index > 0 and not image.lengths.all()):
            # The next stored level has the same pixels as a reduction to its scale, in fewer bytes.
            limit = 0.9 * coarser[0].downsample if coarser else math.inf
            if direct := jpeg_planes(self._files, image, level):
                return [direct[0], *(each for each in direct[1:] if each.level.downsample < limit)]
        return [OpenSlidePlane(self._slides, index, level)]


@dataclass(frozen=True)
class OpenSlidePlane:
    slides: Handles[OpenSlide]
    index: int
    level: Level
    reader = "openslide"
    tile = None

    def read(self, x: int, y: int, width: int, height: int) -> Image:
        try:
            with self.slides.borrowed() as slide:
                downsample = slide.level_downsamples[self.index]
                corner = (round(x * downsample), round(y * downsample))
                region = slide.read_region(corner, self.index, (width, height))
        except OpenSlideError as error:
            raise SlideError(str(error)) from error
        glass = PIL.Image.new("RGB", region.size, "white")
        glass.paste(region, mask=region)
        return np.asarray(glass)


def _unrounded(level: Level, base: Level) -> Level:
    """With a whole downsample, if the level's size is that of one, rounded.

    OpenSlide averages the ratios of rounded sizes, which drifts along a slide's longer side.
    """
    whole = max(1, round(level.downsample))
    misfit = max(abs(base.width / whole - level.width), abs(base.height / whole - level.height))
    return replace(level, downsample=float(whole)) if misfit < 1 else level


def _stated_scales(properties: Mapping[str, str]) -> Iterator[StatedScale]:
    vendor = properties["openslide.vendor"]
    if vendor != "generic-tiff":
        with suppress(KeyError, ValueError):
            x, y = (float(properties[f"openslide.mpp-{axis}"]) for axis in "xy")
            yield StatedScale(x, y, f"{vendor} metadata")
    with suppress(KeyError, ValueError, ZeroDivisionError):
        unit = _MICRONS_IN[properties["tiff.ResolutionUnit"]]
        x, y = (unit / float(properties[f"tiff.{axis}Resolution"]) for axis in "XY")
        yield StatedScale(x, y, "TIFF resolution tags")
