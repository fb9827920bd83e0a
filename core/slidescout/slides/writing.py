"""Writes tiled JPEG pyramids of any size, in bounded memory."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import simplejpeg
import tifffile

from slidescout_contracts.reading import Image
from slidescout_contracts.system import written_whole

from .resampling import resample

TILE = 256
STEP = 4
"""Each level is this many times smaller than the one before, as in Aperio's slides."""
_BLOCK = TILE * STEP

type Draw = Callable[[int, int, int, int], Image]
"""Gives the pixels of a rectangle of level 0, from its x, y, width and height."""


def write_pyramid(
    path: Path,
    draw: Draw,
    width: int,
    height: int,
    mpp: float | None,
    *,
    description: str = "",
    quality: int = 90,
    levels: int | None = None,
) -> Path:
    """Write a slide that OpenSlide opens. Each pixel is drawn once, in blocks of 1024 px."""
    sizes = level_sizes(width, height)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=path.parent) as spool:
        pyramid = _Pyramid(draw, sizes, quality, spool)
        pyramid.render(len(sizes) - 1, 0, 0)
        tiles = [pyramid.tiles(level) for level in range(len(sizes))]
        return write_tiles(path, sizes[:levels], tiles[:levels], mpp, description)


def level_sizes(width: int, height: int) -> list[tuple[int, int]]:
    sizes = [(width, height)]
    while max(sizes[-1]) > _BLOCK:
        sizes.append((-(-sizes[-1][0] // STEP), -(-sizes[-1][1] // STEP)))
    return sizes


def encode_tile(pixels: Image, quality: int) -> bytes:
    return simplejpeg.encode_jpeg(np.ascontiguousarray(pixels), quality, colorsubsampling="420")


def write_tiles(
    path: Path,
    sizes: Sequence[tuple[int, int]],
    tiles: Sequence[Iterable[bytes]],
    mpp: float | None,
    description: str = "",
) -> Path:
    """Write each level from its encoded tiles, row by row. An empty tile is an unscanned one."""
    with written_whole(path) as partial, tifffile.TiffWriter(partial, bigtiff=True) as tiff:
        for level, ((width, height), encoded) in enumerate(zip(sizes, tiles, strict=True)):
            per_cm = 10_000 / mpp / STEP**level if mpp else None
            tiff.write(
                iter(encoded),
                shape=(height, width, 3),
                dtype=np.uint8,
                tile=(TILE, TILE),
                compression="jpeg",
                photometric="ycbcr",
                subsampling=(2, 2),
                subfiletype=int(level > 0),
                resolution=(per_cm, per_cm) if per_cm else None,
                resolutionunit="centimeter" if per_cm else None,
                description=description.encode(),
                metadata=None,
            )
    return path


class _Pyramid:
    """Renders depth first, so that one block a level is in memory. Tiles wait in a spool file."""

    def __init__(
        self, draw: Draw, sizes: Sequence[tuple[int, int]], quality: int, spool: IO[bytes]
    ) -> None:
        self._draw, self._sizes, self._quality, self._spool = draw, sizes, quality, spool
        self._extents = [np.zeros((-(-h // TILE), -(-w // TILE), 2), np.int64) for w, h in sizes]

    def render(self, level: int, x: int, y: int) -> Image:
        """Encode the block with this corner, and all that lie under it in finer levels."""
        level_width, level_height = self._sizes[level]
        width, height = min(_BLOCK, level_width - x), min(_BLOCK, level_height - y)
        block = np.full((_BLOCK, _BLOCK, 3), 255, np.uint8)
        if level == 0:
            padding = ((0, _BLOCK - height), (0, _BLOCK - width), (0, 0))
            block[:] = np.pad(self._draw(x, y, width, height), padding, mode="edge")
        for top, left in product(range(0, height, TILE), range(0, width, TILE)):
            tile = block[top : top + TILE, left : left + TILE]
            if level > 0:
                resample(self.render(level - 1, (x + left) * STEP, (y + top) * STEP), tile)
            offset = self._spool.seek(0, io.SEEK_END)
            length = self._spool.write(encode_tile(tile, self._quality))
            self._extents[level][(y + top) // TILE, (x + left) // TILE] = offset, length
        return block

    def tiles(self, level: int) -> Iterator[bytes]:
        for offset, length in self._extents[level].reshape(-1, 2).tolist():
            self._spool.seek(offset)
            yield self._spool.read(length)
