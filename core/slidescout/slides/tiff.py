"""Finds where a TIFF file keeps its pixels, and whether the file is all there."""

import logging
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray

from slidescout_contracts.reading import Image

from .refusals import damaged, require_manageable_tiles

_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_RAW_STRIP_ROWS = 32

# Without a handler, its remarks on a damaged file are printed on top of our one line.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


@dataclass(frozen=True, eq=False)
class TiffImage:
    """One directory. Its strips, if it has no tiles, count as one column of tiles."""

    page: tifffile.TiffPage
    size: tuple[int, int]
    tile: tuple[int, int]
    offsets: NDArray[np.int64]
    """`[parts, rows, columns]`. There is one part, or one for each channel."""
    lengths: NDArray[np.int64]
    """Zero for a tile that was not scanned."""
    reduced: tuple[TiffImage, ...]
    """Its own sub-directories, which is where OME-TIFF keeps a pyramid."""

    def decode(self, data: bytes) -> Image:
        """One tile or strip, by tifffile."""
        page = self.page
        if _is_one_raw_block(page):
            return np.frombuffer(data, np.uint8).reshape(-1, *page.shaped[-2:])
        try:
            pixels = page.decode(data, 0)[0]
        except tifffile.TiffFileError:  # The last strip may be short.
            pixels = page.decode(data, self.offsets[0].size - 1)[0]
        return np.asarray(pixels, np.uint8)[0]


def read_tiff(path: Path) -> list[TiffImage]:
    """The images of a TIFF file, or none for any other file. A cut-off file is refused."""
    with path.open("rb") as file:
        if file.read(4) not in _SIGNATURES:
            return []
    try:
        with tifffile.TiffFile(path) as tiff:
            images = [_describe(page.aspage(), top=True) for page in tiff.pages]
            whole = bool(images) and _directories_end_properly(tiff)
    except Exception as error:  # tifffile raises all kinds on a malformed file.
        raise damaged(path) from error
    size, everything = path.stat().st_size, [it for top in images for it in (top, *top.reduced)]
    if not whole or not all(_lies_within(image, size) for image in everything):
        raise damaged(path)
    require_manageable_tiles(path, (image.tile for image in everything))
    return images


def _lies_within(image: TiffImage, file_size: int) -> bool:
    starts, ends = image.offsets, image.offsets + image.lengths
    return bool(((starts >= 0) & (starts <= ends) & (ends <= file_size)).all())


def _directories_end_properly(tiff: tifffile.TiffFile) -> bool:
    """The last directory points nowhere. In a cut-off file, it points at one that is lost."""
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    pointer = tiff.filehandle.read(tiff.tiff.offsetsize)
    return struct.unpack(tiff.tiff.offsetformat, pointer) == (0,)


def _is_one_raw_block(page: tifffile.TiffPage) -> bool:
    return page.is_final and not page.is_tiled and page.imagedepth == 1


def _describe(page: tifffile.TiffPage, top: bool = False) -> TiffImage:
    parts, _, height, width, _ = page.shaped
    tile = (page.tilewidth, page.tilelength) if page.is_tiled else (width, page.rowsperstrip)
    offsets, lengths = np.array([page.dataoffsets, page.databytecounts], np.int64)
    if _is_one_raw_block(page) and page.nbytes <= page.parent.filehandle.size:
        # It may be cut anywhere, and need not be read whole.
        tile, row_bytes = (width, _RAW_STRIP_ROWS), page.nbytes // (parts * height)
        tops = np.arange(0, height, _RAW_STRIP_ROWS)
        offsets = offsets[0] + (np.arange(parts)[:, None] * height + tops) * row_bytes
        lengths = np.tile(np.diff(tops, append=height), parts) * row_bytes
    grid = (parts, -(-height // tile[1]), -(-width // tile[0]))
    below = page.subifds or () if top else ()
    reduced = tuple(_describe(_page_at(page.parent, offset)) for offset in below)
    return TiffImage(
        page, (width, height), tile, offsets.reshape(grid), lengths.reshape(grid), reduced
    )


def _page_at(tiff: tifffile.TiffFile, offset: int) -> tifffile.TiffPage:
    tiff.filehandle.seek(offset)
    return tifffile.TiffPage(tiff, index=0)
