"""Synthetic gigapixel slides, paved with real Kather 2016 tissue and cached between runs.

Level 0 repeats a pool of encoded tiles, so a slide takes seconds to build. Every tile is still
stored, read and decoded on its own.
"""

import os
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import typer
from PIL import Image

from slidescout.slides.writing import STEP, TILE, encode_tile, level_sizes, write_tiles

DATA = Path(os.environ.get("SLIDESCOUT_DATA", Path(__file__).parents[2] / "shared" / "data"))
CACHE = Path(tempfile.gettempdir()) / "slidescout-benchmarks"
MPP_20X, MPP_40X = 0.499, 0.2527
CLASSES = ("glass", "tumor", "stroma", "mucosa", "lympho", "debris")
HELD_OUT = ("slide07", "slide09", "slide10")
"""How the names start of the Kather tiles that no model learns from."""

_KATHER_MPP = 0.495
_VARIANTS = 48
_QUALITY = 80
_GLASS = 243


def synthetic_slide(
    mpp: float = MPP_20X,
    width: int = 40_960,
    height: int = 25_600,
    tissue: float = 0.45,
    cache: Path = CACHE,
    data: Path = DATA,
) -> Path:
    """The path of a slide whose area is tissue by the given share, built if it is not cached."""
    path = cache / f"synthetic-{width}x{height}-{mpp:g}mpp-{tissue:g}.tif"
    if path.exists():
        return path
    rng = np.random.default_rng(0)
    classes = layout(-(-height // TILE), -(-width // TILE), tissue)
    choice = classes * _VARIANTS + rng.integers(_VARIANTS, size=classes.shape)
    pool = np.stack([tile for name in CLASSES for tile in _variants(name, mpp, data, rng)])
    encoded = [encode_tile(tile, _QUALITY) for tile in pool]
    sizes = level_sizes(width, height)
    reduced = [_reduced_tiles(pool, choice, STEP**level) for level in range(1, len(sizes))]
    tiles = [(encoded[index] for index in choice.flat), *reduced]
    return write_tiles(path, sizes, tiles, mpp, "Synthetic: Kather 2016 tiles")


def layout(rows: int, columns: int, tissue: float) -> np.ndarray:
    """Each tile's index into `CLASSES`: a ragged section that holds one tumour, with its stroma."""
    rng = np.random.default_rng(1)
    y, x = np.ogrid[-1 : 1 : rows * 1j, -1 : 1 : columns * 1j]

    def noise(waves: int) -> np.ndarray:
        coarse = rng.normal(size=(waves, waves))
        return cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)

    outwards = np.hypot(x, y) + 0.12 * noise(6) + 0.04 * noise(20)
    section = outwards <= np.quantile(outwards, tissue)
    from_tumour = np.hypot(x + 0.2, y - 0.1) + 0.06 * noise(10)
    tumour = from_tumour < np.quantile(from_tumour[section], 0.25)
    around = np.array([3, 2, 4, 5])[np.digitize(noise(14), [-0.3, 1.0, 1.5])]
    within = np.where(noise(max(2, columns // 3)) < 0.3, 1, 2)
    return np.where(section, np.where(tumour, within, around), 0)


def _variants(name: str, mpp: float, data: Path, rng: np.random.Generator) -> Iterator[np.ndarray]:
    if name == "glass":
        yield from rng.normal(_GLASS, 1, (_VARIANTS, TILE, TILE, 1)).repeat(3, 3).astype(np.uint8)
        return
    files = sorted((data / "kather2016" / name).glob("*.jpg"))
    if not files:
        raise SystemExit(f"{data} holds no Kather 2016 tiles. Set SLIDESCOUT_DATA.")
    files = [file for file in files if file.name.startswith(HELD_OUT)] or files
    side = round(150 * _KATHER_MPP / mpp)
    for _ in range(_VARIANTS):
        tile = Image.new("RGB", (TILE, TILE))
        for corner in product(range(0, TILE, side), repeat=2):
            with Image.open(files[rng.integers(len(files))]) as piece:
                tile.paste(piece.resize((side, side), Image.Resampling.BICUBIC), corner)
        yield np.asarray(tile)


def _reduced_tiles(pool: np.ndarray, choice: np.ndarray, downsample: int) -> Iterator[bytes]:
    side = TILE // downsample
    small = np.stack(
        [cv2.resize(tile, (side, side), interpolation=cv2.INTER_AREA) for tile in pool]
    )
    padded = np.pad(choice, (0, downsample))
    for top, left in product(*(range(0, count, downsample) for count in choice.shape)):
        pieces = small[padded[top : top + downsample, left : left + downsample]]
        yield encode_tile(pieces.swapaxes(1, 2).reshape(TILE, TILE, 3), _QUALITY)


def main(cache: Path = CACHE) -> None:
    """Build the 20x and the 40x slide, and print their paths."""
    for mpp in (MPP_20X, MPP_40X):
        print(synthetic_slide(mpp, cache=cache))


if __name__ == "__main__":
    typer.run(main)
