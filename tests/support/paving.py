"""Paves synthetic slides with real Kather 2016 tiles, in a known layout."""

from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from slidescout.slides.writing import write_pyramid

HELD_OUT = ("07", "09", "10")
TILE_MICRONS = 150 * 0.495
GLASS = 243


def tile_side(mpp):
    """How many level-0 pixels one Kather tile spans."""
    return round(TILE_MICRONS / mpp)


def pave(path, layout, kather_folder, mpp, slides=HELD_OUT, offset=(0, 0), seed=0):
    """`layout[row][column]` names a Kather class, or is "" for glass. `offset` is x and y."""
    files = choose_files(np.asarray(layout), Path(kather_folder), slides, seed)
    side = tile_side(mpp)
    rows, columns = files.shape

    def under(start, length, count):
        return range(max(0, start // side), min(count, (start + length - 1) // side + 1))

    def draw(x, y, width, height):
        x, y = x - offset[0], y - offset[1]
        block = Image.new("RGB", (width, height), (GLASS,) * 3)
        for row, column in product(under(y, height, rows), under(x, width, columns)):
            if files[row, column]:
                with Image.open(files[row, column]) as tile:
                    scaled = tile.resize((side, side), Image.Resampling.BICUBIC)
                block.paste(scaled, (column * side - x, row * side - y))
        return np.asarray(block)

    size = offset[0] + columns * side, offset[1] + rows * side
    return write_pyramid(Path(path), draw, *size, mpp, description="Synthetic: Kather 2016 tiles")


def choose_files(layout, folder, slides, seed):
    """No tile is used again until all of its class have been."""
    rng = np.random.default_rng(seed)
    files = np.full(layout.shape, None)
    for name in sorted(set(layout.flat) - {""}):
        pool = sorted(file for each in slides for file in (folder / name).glob(f"slide{each}_*"))
        if not pool:
            raise ValueError(f"slides {slides} have no '{name}' tiles in {folder}")
        files[layout == name] = np.resize(rng.permutation(pool), (layout == name).sum())
    return files
