"""Opens TIFF files that are no scanner's own: OME-TIFF, tiled pyramids and plain images."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from openslide import OpenSlide
from tifffile import PHOTOMETRIC, TiffPage

from slidescout_contracts import SlideError
from slidescout_contracts.reading import Image, Level, Plane, Reader, StatedScale

from .encoded import encoded_planes
from .ome import OmeImage, ome_images
from .refusals import damaged, not_brightfield
from .tiff import TiffImage, read_tiff
from .tiff_pyramid import Channels, find_pyramid, other_scenes
from .tiff_tiles import can_decode, file_handles, tiff_tiles

_MICRONS_IN_UNIT = {2: 25_400, 3: 10_000}
_IMAGEJ_MICRONS = re.compile(r"\AImageJ=.*^unit=(micron|um|µm|\\u00B5m)$", re.DOTALL | re.MULTILINE)


class TiffReader(Reader):
    priority = -10

    def open(self, path: Path) -> TiffSlide | None:
        # In a scanner's format, tiles may overlap or levels be padded. OpenSlide knows how.
        if OpenSlide.detect_format(path) not in (None, "generic-tiff"):
            return None
        images = read_tiff(path)
        return TiffSlide(path, images) if images else None


class TiffSlide:
    bounds_origin = (0, 0)

    def __init__(self, path: Path, images: list[TiffImage]) -> None:
        base = max(images, key=lambda image: math.prod(image.size))
        described = ome_images(images[0].page.description) if images[0].page.is_ome else []
        ome = next((each for each in described if each.size == base.size), None)
        if ome and (others := other_scenes(ome, described)):
            raise SlideError(
                f"{path}: it holds {others + 1} scanned regions. Save each as a file of its own."
            )
        channels = _colour_channels(path, base, images, ome)
        pyramid = find_pyramid(channels, images)
        self._files = file_handles(path)
        self.levels = [level for level, _ in pyramid]
        self.planes = [
            plane
            for index, (_, stored) in enumerate(pyramid)
            for plane in self._planes(stored, index)
        ]
        self.scales = [*([ome.scale] if ome and ome.scale else []), *_tag_scales(base.page)]

    def close(self) -> None:
        self._files.close()

    def _planes(self, stored: Channels, index: int) -> list[Plane]:
        parts = [
            encoded_planes(tiff_tiles(self._files, image, part), self.levels, index)
            for image in stored
            for part in range(len(image.offsets))
        ]
        if len(parts) == 1:
            return parts[0]
        return [_Recombined(each) for each in zip(*parts[:3], strict=False)]


@dataclass(frozen=True)
class _Recombined:
    """Red, green and blue that are stored apart."""

    channels: tuple[Plane, ...]

    @property
    def level(self) -> Level:
        return self.channels[0].level

    @property
    def reader(self) -> str:
        return self.channels[0].reader

    @property
    def tile(self) -> tuple[int, int] | None:
        return self.channels[0].tile

    def read(self, x: int, y: int, width: int, height: int) -> Image:
        return np.dstack([each.read(x, y, width, height)[..., 0] for each in self.channels])


def _colour_channels(
    path: Path, base: TiffImage, images: list[TiffImage], ome: OmeImage | None
) -> Channels:
    """The image, or its three channels where OME-TIFF has made an image of each."""
    page = base.page
    alike = [each for each in images if (each.size, each.tile) == (base.size, base.tile)]
    split = page.samplesperpixel == 1 and ome and ome.channels == len(alike) == 3
    channels = alike if split else [base]
    samples = len(channels) * page.samplesperpixel
    is_grey = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
    if is_grey and samples != 3:
        raise not_brightfield(path, "it has no red, green and blue channels")
    if samples not in (3, 4) or not all(map(can_decode, channels)):
        raise SlideError(
            f"{path}: its bit depth, colour space or compression cannot be read. "
            "Save it as 8-bit RGB."
        )
    if not base.lengths.any():
        raise damaged(path)
    return channels


def _tag_scales(page: TiffPage) -> Iterator[StatedScale]:
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        by_imagej = _IMAGEJ_MICRONS.search(page.description)
        unit = 1 if by_imagej else _MICRONS_IN_UNIT[page.resolutionunit]
        pairs = (page.tags[f"{axis}Resolution"].value for axis in "XY")
        x, y = (unit * length / pixels for pixels, length in pairs)
        yield StatedScale(x, y, "TIFF resolution tags")
