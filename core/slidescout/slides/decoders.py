"""Decodes one tile, strictly: what other programs only warn about is an error here."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import cv2
import numpy as np
import simplejpeg

from slidescout_contracts.reading import Image

type Encoded = bytes | memoryview

_BLANK_SECTOR = bytes(512)
_START_OF_IMAGE = b"\xff\xd8"
_ADOBE_MARKER = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00"


class Decoder(ABC):
    """A corrupt tile raises `ValueError` or `RuntimeError`."""

    name: str
    reductions: tuple[int, ...] = ()
    """The factors by which it can shrink a tile for less than the cost of decoding it whole."""

    def __init__(self, tile: tuple[int, int]) -> None:
        self._tile = tile

    @abstractmethod
    def decode(self, data: Encoded, reduction: int) -> Image: ...

    def decode_into(self, data: Encoded, reduction: int, out: Image) -> None:
        """For a tile that must be of full size."""
        pixels = self.decode(data, reduction)
        if pixels.shape != out.shape:
            raise ValueError("the tile has the wrong size")
        out[:] = pixels

    def _check_size(self, width: int, height: int) -> None:
        """A damaged header must not claim gigabytes."""
        if width > self._tile[0] or height > self._tile[1]:
            raise ValueError("the tile is too large")


class JpegDecoder(Decoder):
    name = "jpeg-tiles"
    reductions = (2, 4, 8)

    def __init__(self, tile: tuple[int, int], ycbcr: bool, tables: bytes = b"") -> None:
        super().__init__(tile)
        # A tile need not say whether it holds RGB or YCbCr. This marker does, unless the tile does.
        self._header = _START_OF_IMAGE + _ADOBE_MARKER + bytes([ycbcr]) + tables[2:-2]

    def decode(self, data: Encoded, reduction: int) -> Image:
        jpeg = self._header + data[2:]
        try:
            height, width, *_ = simplejpeg.decode_jpeg_header(jpeg)
        except KeyError as error:
            raise ValueError("the tile's sampling is unknown") from error
        self._check_size(width, height)
        width, height = -(-width // reduction), -(-height // reduction)
        return simplejpeg.decode_jpeg(jpeg, min_width=width, min_height=height)

    def decode_into(self, data: Encoded, reduction: int, out: Image) -> None:
        height, width, _ = shape = out.shape
        jpeg = self._header + data[2:]
        pixels = simplejpeg.decode_jpeg(jpeg, min_width=width, min_height=height, buffer=out)
        if pixels.shape != shape:
            raise ValueError("the tile has the wrong size")


class Jpeg2000Decoder(Decoder):
    name = "jpeg2000-tiles"
    reductions = (2, 4, 8)

    def __init__(self, tile: tuple[int, int], ycbcr: bool) -> None:
        super().__init__(tile)
        self._ycbcr = ycbcr

    def decode(self, data: Encoded, reduction: int) -> Image:
        import imagecodecs

        # The decoder accepts any bytes, so the commonest damage is looked for here.
        if _BLANK_SECTOR in bytes(data):
            raise ValueError("part of the tile was never written")
        info = imagecodecs.jpeg2k_info(data)
        self._check_size(*info["shape"][1::-1])
        skipped = min(reduction.bit_length(), info["resolutions"]) - 1
        # With a colour transform of its own, the codestream decodes to RGB.
        ycbcr = self._ycbcr and not info["mct"]
        pixels = imagecodecs.jpeg2k_decode(data, skipres=skipped, keepcolorspace=ycbcr)
        if ycbcr:
            pixels = cv2.cvtColor(pixels[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)
        if (rest := reduction >> skipped) > 1:
            size = -(-pixels.shape[1] // rest), -(-pixels.shape[0] // rest)
            pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        return as_rgb(pixels)


class OtherDecoder(Decoder):
    """Leaves the work to the library that parsed the file."""

    def __init__(self, tile: tuple[int, int], name: str, decode: Callable[[bytes], Image]) -> None:
        super().__init__(tile)
        self.name, self._decode = name, decode

    def decode(self, data: Encoded, reduction: int) -> Image:
        try:
            return as_rgb(self._decode(bytes(data)))
        except Exception as error:  # Each codec has errors of its own.
            raise ValueError("the tile cannot be decoded") from error


def as_rgb(pixels: Image) -> Image:
    """One channel is repeated. A fourth is opacity, and glass shows through."""
    pixels = np.atleast_3d(pixels)
    if pixels.shape[2] == 4:
        ink = cv2.multiply(~pixels[..., :3], pixels[..., 3:].repeat(3, axis=2), scale=1 / 255)
        return ~np.asarray(ink, np.uint8)
    return pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else pixels
