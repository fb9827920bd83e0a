"""Opens scanners' formats with OpenSlide, and takes the fast path for the levels that allow it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import PIL.Image
from openslide import OpenSlide, OpenSlideCache, OpenSlideError
from tifffile import COMPRESSION

from slidescout_contracts import SlideError
from slidescout_contracts.reading import Image, Level, Plane, Reader, StatedScale

from .dicom_series import require_whole_series
from .encoded import EncodedPlane, EncodedTiles, encoded_planes
from .handles import Handles
from .levels import whole_downsample
from .tiff import TiffImage, read_tiff
from .tiff_tiles import can_decode, file_handles, tiff_tiles

# In other formats, such as Ventana's, tiles overlap, so a tile's index does not give its place.
_DIRECTLY_READ = ("aperio", "philips")
# OpenSlide opens some of these when they are truncated.
_PLAIN_TIFFS = (*_DIRECTLY_READ, "leica", "trestle", "ventana")
_CACHE_BYTES = 64 << 20
_MICRONS_IN = {"centimeter": 10_000, "inch": 25_400}
_TILES_TRIED = 8


class OpenSlideReader(Reader):
    priority = -20

    def open(self, path: Path) -> OpenSlideFile | None:
        vendor = OpenSlide.detect_format(path)
        if vendor in (None, "generic-tiff"):
            return None
        if vendor == "dicom":
            require_whole_series(path)
        images = read_tiff(path) if vendor in _PLAIN_TIFFS else []
        try:
            return OpenSlideFile(path, images if vendor in _DIRECTLY_READ else [])
        except OpenSlideError as error:
            if vendor == "dicom":  # wsidicom's turn.
                return None
            raise SlideError(
                f"{path}: OpenSlide cannot open it ({error}). Copy it again, with any files that "
                "belong to it, or convert it to OME-TIFF."
            ) from error


class OpenSlideFile:
    def __init__(self, path: Path, images: list[TiffImage]) -> None:
        self._path = path.absolute()
        self._cache = OpenSlideCache(_CACHE_BYTES)
        self._slides = Handles(self._open)
        self._files = file_handles(path)
        with self._slides.borrowed() as slide:
            properties = slide.properties
            self._vendor = properties["openslide.vendor"]
            self.scales = list(_stated_scales(properties))
            x, y = (int(properties.get(f"openslide.bounds-{axis}", 0)) for axis in "xy")
            sizes = zip(slide.level_dimensions, slide.level_downsamples, strict=True)
            self.levels = [Level(*size, downsample) for size, downsample in sizes]
        self.bounds_origin = (x, y)
        self.planes = list(self._planes([each for each in images if each.page.is_tiled]))

    def close(self) -> None:
        self._slides.close()
        self._files.close()

    def _open(self) -> OpenSlide:
        slide = OpenSlide(self._path)
        slide.set_cache(self._cache)
        return slide

    def _planes(self, images: list[TiffImage]) -> Iterator[Plane]:
        levels = [_unrounded(level, self.levels[0]) for level in self.levels]
        slow = [OpenSlidePlane(self._slides, index, level) for index, level in enumerate(levels)]
        base = self._tiles(0, images)
        trusted = base and _agree(EncodedPlane(base, levels[0]), slow[0], images[0])
        for index in range(len(levels)):
            tiles = self._tiles(index, images) if trusted else None
            yield from encoded_planes(tiles, levels, index) if tiles else [slow[index]]

    def _tiles(self, index: int, images: list[TiffImage]) -> EncodedTiles | None:
        if index >= len(images):
            return None
        image, level, aperio = images[index], self.levels[index], self._vendor == "aperio"
        # Philips pads each level, so it may be larger than OpenSlide says.
        spare = np.subtract(image.size, (level.width, level.height))
        fits = not spare.any() if aperio else (spare >= 0).all()
        # Aperio leaves out tiles of reduced levels by mistake; OpenSlide redraws them from below.
        has_holes = aperio and index > 0 and not image.lengths.all()
        if not (fits and can_decode(image) and image.page.shaped[-1] == 3) or has_holes:
            return None
        ycbcr = image.page.compression == COMPRESSION.APERIO_JP2000_YCBC
        return tiff_tiles(self._files, image, ycbcr=ycbcr)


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


def _agree(fast: EncodedPlane, slow: Plane, image: TiffImage) -> bool:
    """Whether both see the same in the fullest sound tile. Some files belie their tags."""
    (width, height), level = fast.tile, fast.level
    for index in np.argsort(-image.lengths.ravel())[:_TILES_TRIED].tolist():
        row, column = divmod(index, image.lengths.shape[2])
        x, y = column * width, row * height
        place = x, y, min(width, level.width - x), min(height, level.height - y)
        with suppress(SlideError):
            return bool(np.abs(fast.read(*place).astype(int) - slow.read(*place)).mean() < 2)
    return False


def _unrounded(level: Level, base: Level) -> Level:
    """OpenSlide averages the ratios of rounded sizes, which drifts along a slide's longer side."""
    whole = whole_downsample((level.width, level.height), (base.width, base.height))
    return replace(level, downsample=float(whole)) if whole else level


def _stated_scales(properties: Mapping[str, str]) -> Iterator[StatedScale]:
    with suppress(KeyError, ValueError):
        x, y = (float(properties[f"openslide.mpp-{axis}"]) for axis in "xy")
        yield StatedScale(x, y, f"{properties['openslide.vendor']} metadata")
    with suppress(KeyError, ValueError, ZeroDivisionError):
        unit = _MICRONS_IN[properties["tiff.ResolutionUnit"]]
        x, y = (unit / float(properties[f"tiff.{axis}Resolution"]) for axis in "XY")
        yield StatedScale(x, y, "TIFF resolution tags")
