"""Fetches a TIFF image's tiles, and chooses their decoder."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from tifffile import COMPRESSION, PHOTOMETRIC, TIFF

from .decoders import Decoder, Encoded, Jpeg2000Decoder, JpegDecoder, OtherDecoder
from .encoded import EncodedTiles
from .handles import Handles
from .tiff import TiffImage

_JPEG_2000 = (33003, 33004, 33005, COMPRESSION.JPEG2000)
_GAP_READ_ACROSS = 4096


def file_handles(path: Path) -> Handles[BinaryIO]:
    absolute = path.absolute()
    return Handles(lambda: absolute.open("rb", buffering=0))


def can_decode(image: TiffImage) -> bool:
    """Whether its samples are of 8 bits, in a compression and colour space that are known."""
    page = image.page
    if page.dtype != np.uint8 or page.bitspersample != 8:
        return False
    if page.photometric == PHOTOMETRIC.YCBCR:
        return len(image.offsets) == 1 and page.compression in (COMPRESSION.JPEG, *_JPEG_2000)
    known = page.compression == COMPRESSION.JPEG or page.compression in TIFF.DECOMPRESSORS
    plain = page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.MINISBLACK)
    return known and plain and page.compression != COMPRESSION.OJPEG


def tiff_tiles(
    files: Handles[BinaryIO], image: TiffImage, part: int = 0, ycbcr: bool = False
) -> EncodedTiles:
    """`ycbcr` overrules the image's own tag."""
    width, height = image.tile
    # Rows are copied in runs that divide a tile's width, and a strip's can be a prime.
    tile = image.tile if image.page.is_tiled else (-(-width // 32) * 32, height)
    decoder = _decoder(image, tile, ycbcr or image.page.photometric == PHOTOMETRIC.YCBCR)
    fetch = _Fetch(files, image.offsets[part].ravel(), image.lengths[part].ravel())
    return EncodedTiles(tile, image.offsets.shape[2], fetch, decoder)


def _decoder(image: TiffImage, tile: tuple[int, int], ycbcr: bool) -> Decoder:
    if image.page.compression == COMPRESSION.JPEG:
        return JpegDecoder(tile, ycbcr, image.page.jpegtables or b"")
    if image.page.compression in _JPEG_2000:
        return Jpeg2000Decoder(tile, ycbcr)
    return OtherDecoder(tile, "tifffile", image.decode)


@dataclass(frozen=True, eq=False)
class _Fetch:
    """Tiles that follow each other in the file come in one read."""

    files: Handles[BinaryIO]
    offsets: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def __call__(self, indices: list[int]) -> list[Encoded | None]:
        starts = self.offsets[indices]
        runs: list[list[tuple[int, int]]] = []
        for start, end in zip(
            starts.tolist(), (starts + self.lengths[indices]).tolist(), strict=True
        ):
            if not (runs and 0 <= start - runs[-1][-1][1] <= _GAP_READ_ACROSS):
                runs.append([])
            runs[-1].append((start, end))
        tiles: list[Encoded | None] = []
        try:
            with self.files.borrowed() as file:
                for run in runs:
                    first = file.seek(run[0][0])
                    data = memoryview(file.read(run[-1][1] - first))
                    last = first + len(data)
                    tiles += [data[a - first : b - first] if b <= last else None for a, b in run]
        except OSError:
            tiles += [None] * (len(indices) - len(tiles))
        return tiles
