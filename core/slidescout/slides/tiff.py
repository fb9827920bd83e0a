"""Finds where a TIFF file keeps its tiles, and whether the file is all there."""

import logging
import math
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray

from slidescout_contracts import SlideError

_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# OpenSlide aborts the process if it cannot allocate a tile.
_MOST_TILE_PIXELS = 8192 * 8192

# Without a handler, its remarks on a damaged file are printed on top of our one line.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


@dataclass(frozen=True, eq=False)
class TiledImage:
    size: tuple[int, int]
    tile: tuple[int, int]
    offsets: NDArray[np.int64]
    lengths: NDArray[np.int64]
    """Zero for a tile that was not scanned."""
    compression: int
    photometric: int
    is_plain: bool
    """Whether it has three interleaved 8-bit channels, and every tile is listed."""
    jpeg_tables: bytes


def tiled_images(path: Path) -> list[TiledImage]:
    """The tiled images of a TIFF file, or none for any other file. A cut-off file is refused."""
    with path.open("rb") as file:
        if file.read(4) not in _SIGNATURES:
            return []
    damaged = SlideError(f"{path}: the file is truncated or damaged. Copy it again.")
    try:
        with tifffile.TiffFile(path) as tiff:
            pages = [page.aspage() for page in tiff.pages]
            images = [_describe(page) for page in pages if page.is_tiled]
            whole = bool(pages) and _directories_end_properly(tiff)
    except Exception as error:  # tifffile raises all kinds on a malformed file.
        raise damaged from error
    size = path.stat().st_size
    if not whole or not all(_is_sound(image, size) for image in images):
        raise damaged
    return images


def _is_sound(image: TiledImage, file_size: int) -> bool:
    starts, ends = image.offsets, image.offsets + image.lengths
    in_file = (starts >= 0) & (starts <= ends) & (ends <= file_size)
    return bool(in_file.all()) and math.prod(image.tile) <= _MOST_TILE_PIXELS


def _directories_end_properly(tiff: tifffile.TiffFile) -> bool:
    """The last directory points nowhere. In a cut-off file, it points at one that is lost."""
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    pointer = tiff.filehandle.read(tiff.tiff.offsetsize)
    return struct.unpack(tiff.tiff.offsetformat, pointer) == (0,)


def _describe(page: tifffile.TiffPage) -> TiledImage:
    offsets, lengths = np.array([page.dataoffsets, page.databytecounts], np.int64)
    rows, columns = -(-page.imagelength // page.tilelength), -(-page.imagewidth // page.tilewidth)
    layout = (page.samplesperpixel, page.bitspersample, page.planarconfig, len(offsets))
    return TiledImage(
        size=(page.imagewidth, page.imagelength),
        tile=(page.tilewidth, page.tilelength),
        offsets=offsets,
        lengths=lengths,
        compression=page.compression,
        photometric=page.photometric,
        is_plain=layout == (3, 8, tifffile.PLANARCONFIG.CONTIG, rows * columns),
        jpeg_tables=page.jpegtables or b"",
    )
