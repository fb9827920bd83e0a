"""The fast path: planes that fetch encoded tiles and decode them, at full or reduced scale."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from slidescout_contracts import Patches, SlideError
from slidescout_contracts.reading import Image, Level, Plane

from .decoders import Decoder, Encoded


@dataclass(frozen=True)
class EncodedTiles:
    """One stored level."""

    tile: tuple[int, int]
    columns: int
    """How many tiles the file has in a row, with any padding."""
    fetch: Callable[[list[int]], Sequence[Encoded | None]]
    """The tiles with these indices. An unscanned one is empty, and one that is lost is None."""
    decoder: Decoder


class EncodedPlane:
    def __init__(self, tiles: EncodedTiles, stored: Level, reduction: int = 1) -> None:
        width, height = -(-stored.width // reduction), -(-stored.height // reduction)
        self.level = Level(width, height, stored.downsample * reduction)
        self.tile = (tiles.tile[0] // reduction, tiles.tile[1] // reduction)
        self.reader = tiles.decoder.name
        self._tiles, self._reduction = tiles, reduction
        self._columns = -(-width // self.tile[0])

    def read(self, x: int, y: int, width: int, height: int) -> Image:
        pixels = np.empty((1, self.tile[1], self.tile[0], 3), np.uint8)
        index = y // self.tile[1] * self._columns + x // self.tile[0]
        if any(self.decode_into([index], pixels, [0])):
            raise SlideError(f"tile {index} is corrupt")
        return pixels[0, :height, :width]

    def decode_into(self, indices: list[int], pixels: Patches, slots: list[int]) -> list[bool]:
        """Put tiles in their slots of `pixels`, white beyond the plane. Say which are corrupt."""
        (tile_width, tile_height), level, decoder = self.tile, self.level, self._tiles.decoder
        places = [divmod(index, self._columns) for index in indices]
        fetched = self._tiles.fetch([row * self._tiles.columns + column for row, column in places])
        corrupt = [data is None for data in fetched]
        for number, (data, (row, column)) in enumerate(zip(fetched, places, strict=True)):
            out = pixels[slots[number]]
            width, height = level.width - column * tile_width, level.height - row * tile_height
            try:
                if data and width >= tile_width and height >= tile_height:
                    decoder.decode_into(data, self._reduction, out)
                    continue
                out.fill(255)
                if data:
                    # Some writers pad a tile on the edge, and others crop it.
                    inside = out[:height, :width]
                    _copy_corner(decoder.decode(data, self._reduction), inside)
            except ValueError, RuntimeError:
                corrupt[number] = True
        return corrupt


def _copy_corner(pixels: Image, out: Image) -> None:
    corner = pixels[: out.shape[0], : out.shape[1]]
    if corner.shape != out.shape:
        raise ValueError("the tile is too small")
    out[:] = corner


def encoded_planes(tiles: EncodedTiles, levels: Sequence[Level], index: int) -> list[Plane]:
    """A stored level, and each reduction of it that is finer than the next stored level."""
    level, coarser = levels[index], levels[index + 1 :]
    limit = 0.9 * coarser[0].downsample if coarser else math.inf
    reductions = [
        each
        for each in tiles.decoder.reductions
        if math.gcd(*tiles.tile) % each == 0 and level.downsample * each < limit
    ]
    return [EncodedPlane(tiles, level, each) for each in (1, *reductions)]
