"""Writes small slides for tests."""

from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from slidescout.slides.writing import write_pyramid


def write_slide(path, rgb_array, mpp=0.5, **options):
    """Save an array as a tiled JPEG pyramid. `options` are those of `write_pyramid`."""
    height, width = rgb_array.shape[:2]

    def draw(x, y, w, h):
        return rgb_array[y : y + h, x : x + w]

    return write_pyramid(Path(path), draw, width, height, mpp, **options)


def texture(width, height, grain=12, seed=0):
    """Smooth pink blotches about `grain` pixels wide, no two places alike."""
    shape = (height // grain + 2, width // grain + 2, 3)
    coarse = np.random.default_rng(seed).integers((150, 50, 130), (240, 140, 220), shape, np.uint8)
    return np.array(Image.fromarray(coarse).resize((width, height), Image.Resampling.BILINEAR))


def corrupt_tile(path, column, row, level=0, part=(0, 1)):
    """Overwrite one tile of a slide with zeros, or `part` of it, in shares of its length."""
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages[level]
        index = row * page.chunked[1] + column
        offset, length = page.dataoffsets[index], page.databytecounts[index]
    with Path(path).open("r+b") as file:
        start, stop = (int(share * length) for share in part)
        file.seek(offset + start)
        file.write(bytes(stop - start))
