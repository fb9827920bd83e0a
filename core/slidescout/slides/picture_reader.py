"""Opens PNG and JPEG pictures of a region. They are held whole, and state no scale."""

import logging
import struct
from pathlib import Path

import numpy as np
import simplejpeg

from slidescout_contracts import SlideError
from slidescout_contracts.reading import Image, Level, Reader

from .decoders import as_rgb
from .refusals import damaged, not_brightfield

_MOST_PIXELS = 250_000_000
_PNG, _JPEG = b"\x89PN", b"\xff\xd8\xff"
_PNG_HAS_COLOUR = 2

# It remarks on chunks that we do not use.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


class PictureReader(Reader):
    priority = -40

    def open(self, path: Path) -> Picture | None:
        with path.open("rb") as file:
            if file.read(3) not in (_PNG, _JPEG):
                return None
        data = path.read_bytes()
        try:
            width, height, has_colour = _header(data)
            if not has_colour:
                raise not_brightfield(path, "it is a grey picture")
            if width * height > _MOST_PIXELS:
                raise SlideError(
                    f"{path}: at {width:,} x {height:,} px it is over the limit of "
                    f"{_MOST_PIXELS:,} pixels for PNG and JPEG. Save it as a tiled TIFF."
                )
            return Picture(_decode(data))
        except (RuntimeError, ValueError, KeyError, struct.error) as error:
            raise damaged(path) from error


class Picture:
    """Both the file and its only plane."""

    reader, tile, bounds_origin, scales = "picture", (512, 512), (0, 0), ()

    def __init__(self, pixels: Image) -> None:
        self._pixels = pixels
        self.level = Level(pixels.shape[1], pixels.shape[0], 1.0)
        self.levels, self.planes = [self.level], [self]

    def read(self, x: int, y: int, width: int, height: int) -> Image:
        return as_rgb(self._pixels[y : y + height, x : x + width])

    def close(self) -> None:
        pass


def _header(data: bytes) -> tuple[int, int, bool]:
    if data.startswith(_PNG):
        width, height, kind = struct.unpack_from(">IIxB", data, 16)
        return width, height, bool(kind & _PNG_HAS_COLOUR)
    height, width, colour_space, _ = simplejpeg.decode_jpeg_header(data)
    return width, height, colour_space != "Gray"


def _decode(data: bytes) -> Image:
    """Not with Pillow, which passes over damage and holds a second copy."""
    import imagecodecs

    decode = imagecodecs.png_decode if data.startswith(_PNG) else simplejpeg.decode_jpeg
    pixels = decode(data)
    return (pixels >> 8).astype(np.uint8) if pixels.dtype == np.uint16 else pixels
