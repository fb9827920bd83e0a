"""Tissue kept and ink dropped under synthetic pen strokes, dark tissue taken for ink, and speed.

python -m benchmarks.tissue DATA
"""

import sys
import time
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from slidescout.registry import Registry
from slidescout_contracts import Mpp, Pixels, Raster, SlideGeometry
from tests.support import pens, sections

REPEATS = 3
STAINS = (1, 1.3)
SIZES_MM = ((25, 20), (50, 25))


def strokes(data: Path) -> None:
    rng = np.random.default_rng(2)
    clean = [
        (pens.clean_overview(data, name, box), microns)
        for name, microns, box in pens.CLEAN["held-out"]
    ]
    counts = {
        pen: sum(pens.tally(*each, pen, rng) for each in clean * REPEATS) for pen in pens.PENS
    }
    print("pen | bare tissue kept | ink on glass dropped | ink over tissue dropped")
    for pen, pairs in {**counts, "all": sum(counts.values())}.items():
        print(pen, *(f"{right / whole:.1%}" for right, whole in pairs), sep=" | ")


def dark_tissue(kather: Path) -> None:
    """Each slide's tiles of a class in each shape, with and without a pen stroke across them."""
    stroma = sections.small_tiles((kather / "stroma").iterdir())
    print("class | stain | cases | with any ink | mean taken for ink | worst")
    for name in ("tumor", "lympho"):
        slides = sorted({file.name[:7] for file in (kather / name).iterdir()})
        tiles = [sections.small_tiles((kather / name).glob(f"{slide}_*")) for slide in slides]
        for stain in STAINS:
            cases = product(sections.SHAPES, tiles, [stroma], [stain], (False, True))
            shares = [sections.taken_for_ink(*case) for case in cases]
            figures = np.count_nonzero(shares), f"{np.mean(shares):.1%}", f"{max(shares):.1%}"
            print(name, stain, len(shares), *figures, sep=" | ")


def speed(data: Path) -> None:
    """A real overview with pen, stretched to what the reader gives for a slide of each size."""
    method = Registry.installed().create("tissue_method", "colour")
    picture = cv2.imread(str(data / "overviews" / "pen_00239.jpg"), cv2.IMREAD_COLOR_RGB)
    for size in SIZES_MM:
        width, height = (Pixels(2000 * side) for side in size)
        cell = max(16, width / 4096)
        overview = Raster(cv2.resize(picture, (round(width / cell), round(height / cell))), cell)
        times = []
        for _ in range(5):
            start = time.process_time()
            method.detect(overview, SlideGeometry(width, height, Mpp(0.5)))
            times.append(time.process_time() - start)
        print(f"{size[0]} x {size[1]} mm: {np.median(times):.2f} s of CPU")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    strokes(Path(sys.argv[1]))
    dark_tissue(Path(sys.argv[1]) / "kather2016")
    speed(Path(sys.argv[1]))
