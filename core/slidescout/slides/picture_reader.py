"""Opens PNG and JPEG pictures of a region. They are held whole, and state no scale."""

from pathlib import Path

import numpy as np
import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from slidescout_contracts import SlideError
from slidescout_contracts.reading import Image, Level, Reader

from .decoders import as_rgb
from .refusals import damaged, not_brightfield

_MOST_PIXELS = 250_000_000
_FORMATS = {b"\x89PN": PngImageFile, b"\xff\xd8\xff": JpegImageFile}


class PictureReader(Reader):
    priority = -40

    def open(self, path: Path) -> "Picture | None":
        with path.open("rb") as file:
            parse = _FORMATS.get(file.read(3))
        if parse is None:
            return None
        try:
            with parse(path) as header:
                width, height = header.size
            if header.mode not in ("RGB", "RGBA", "P", "CMYK"):
                raise not_brightfield(path, "it is a grey picture")
            if width * height > _MOST_PIXELS:
                raise SlideError(
                    f"{path}: at {width:,} x {height:,} px it is over the limit of "
                    f"{_MOST_PIXELS:,} pixels for PNG and JPEG. Save it as a tiled TIFF."
                )
            return Picture(_decode(path.read_bytes(), parse is PngImageFile))
        except (OSError, RuntimeError, SyntaxError, ValueError, KeyError) as error:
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


def _decode(data: bytes, is_png: bool) -> Image:
    """Not with Pillow, which passes over damage and holds a second copy."""
    import imagecodecs

    pixels = imagecodecs.png_decode(data) if is_png else simplejpeg.decode_jpeg(data)
    return (pixels >> 8).astype(np.uint8) if pixels.dtype == np.uint16 else pixels
