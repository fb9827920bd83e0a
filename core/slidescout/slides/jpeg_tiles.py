"""The fast path: decodes a TIFF's JPEG tiles directly, at full or reduced scale."""

from typing import BinaryIO

import numpy as np
import simplejpeg
from tifffile import COMPRESSION, PHOTOMETRIC

from slidescout_contracts import SlideError
from slidescout_contracts.reading import Image, Level

from .handles import Handles
from .tiff import TiledImage

_REDUCTIONS = (1, 2, 4, 8)
_COLOUR_SPACES: dict[int, str] = {PHOTOMETRIC.RGB: "RGB", PHOTOMETRIC.YCBCR: "YCbCr"}
_START_OF_IMAGE = b"\xff\xd8"
_ADOBE_MARKER = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00"


class JpegPlane:
    reader = "jpeg-tiles"

    def __init__(
        self, files: Handles[BinaryIO], image: TiledImage, stored: Level, reduction: int
    ) -> None:
        self.level = Level(
            -(-stored.width // reduction),
            -(-stored.height // reduction),
            stored.downsample * reduction,
        )
        self.tile = (image.tile[0] // reduction, image.tile[1] // reduction)
        self._files = files
        self._image = image
        self._columns = -(-stored.width // image.tile[0])
        # A tile need not say whether it holds RGB or YCbCr. This marker tells the decoder.
        transform = bytes([image.photometric == PHOTOMETRIC.YCBCR])
        self._header = _START_OF_IMAGE + _ADOBE_MARKER + transform + image.jpeg_tables[2:-2]

    def read(self, x: int, y: int, width: int, height: int) -> Image:
        tile_width, tile_height = self.tile
        index = y // tile_height * self._columns + x // tile_width
        if not self._image.lengths[index]:
            return np.full((height, width, 3), 255, np.uint8)
        # With a buffer of the right size, a damaged header cannot claim gigabytes.
        buffer = np.empty((tile_height, tile_width, 3), np.uint8)
        try:
            pixels = simplejpeg.decode_jpeg(
                self._jpeg(index), min_width=tile_width, min_height=tile_height, buffer=buffer
            )
        except ValueError as error:
            raise SlideError(f"JPEG tile {index} is corrupt ({error})") from error
        if pixels.shape != buffer.shape:
            raise SlideError(f"JPEG tile {index} has the wrong size")
        return pixels[:height, :width]

    def contradicts_its_tags(self) -> bool:
        """Whether the first tile is of another size or colour space than the TIFF says."""
        first = int((self._image.lengths > 0).argmax())
        try:
            height, width, colour_space, _ = simplejpeg.decode_jpeg_header(self._jpeg(first))
        except (ValueError, KeyError):
            return True
        stated = (self._image.tile, _COLOUR_SPACES[self._image.photometric])
        return ((width, height), colour_space) != stated

    def _jpeg(self, index: int) -> bytes:
        with self._files.borrowed() as file:
            file.seek(self._image.offsets[index])
            return self._header + file.read(self._image.lengths[index])[2:]


def jpeg_planes(files: Handles[BinaryIO], image: TiledImage, stored: Level) -> list[JpegPlane]:
    """One stored level at each scale that JPEG decodes to, or nothing if it is not plain JPEG."""
    is_jpeg = image.compression == COMPRESSION.JPEG and image.photometric in _COLOUR_SPACES
    if not (is_jpeg and image.is_plain) or any(side % _REDUCTIONS[-1] for side in image.tile):
        return []
    planes = [JpegPlane(files, image, stored, reduction) for reduction in _REDUCTIONS]
    return [] if planes[0].contradicts_its_tags() else planes
