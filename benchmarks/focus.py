"""How much sharp tissue is called blurred, and how much synthetic blur is caught.

python -m benchmarks.focus DATA
"""

import sys
import time
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import simplejpeg

from slidescout import open_slide
from slidescout.engine.scenes import build_scene
from slidescout.registry import Registry
from slidescout.tissue.focus import Focus
from slidescout_contracts import Mpp
from slidescout_contracts.reading import Image

from .slides import HELD_OUT

CLASSES = ("tumor", "stroma", "complex", "lympho", "debris", "mucosa", "adipose")
MPP = Mpp(0.5)
SLIDES = {
    "CMU-1-Small-Region.svs": None,
    "CMU-1-Small-Region.jpeg.tiff": 0.499,
    "OS-1-detail.ome.tif": None,
    "OS-2-ndpi.ome.tif": None,
    "tcga-cr-7395-01a-01-ts1.svs": 0.5,  # It states no scale.
}


def flagged(patches: Iterable[Image]) -> str:
    return f"{np.mean([Focus().is_blurred(patch) for patch in patches]):.1%}"


def saved(tile: Image, quality: int) -> Image:
    return simplejpeg.decode_jpeg(simplejpeg.encode_jpeg(tile, quality, colorsubsampling="420"))


def from_40x(tile: Image) -> Image:
    """Enlarged, compressed, and decoded at half scale as the reader does."""
    large = cv2.resize(tile, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    data = simplejpeg.encode_jpeg(large, 70, colorsubsampling="420")
    return simplejpeg.decode_jpeg(data, min_height=len(tile), min_width=len(tile))


def defocused(tile: Image, microns: float, rng: np.random.Generator) -> Image:
    """The sensor's noise and the compression come after the blur, and stay sharp."""
    soft = cv2.GaussianBlur(tile, (0, 0), microns / MPP) + rng.normal(0, 1.5, tile.shape)
    return saved(soft.clip(0, 255).astype(np.uint8), 70)


def kather(folder: Path) -> None:
    rng = np.random.default_rng(0)
    print("class | all | held out | JPEG 70 | JPEG 30 | from 40x | blur of 0.5, 1, 2, 4 µm")
    for name in CLASSES:
        files = sorted((folder / name).iterdir())
        tiles = [simplejpeg.decode_jpeg(file.read_bytes()) for file in files]
        held = [t for t, file in zip(tiles, files, strict=True) if file.name.startswith(HELD_OUT)]
        variants = [
            tiles,
            held,
            *([saved(tile, quality) for tile in tiles] for quality in (70, 30)),
            map(from_40x, tiles),
            *([defocused(tile, blur, rng) for tile in held] for blur in (0.5, 1, 2, 4)),
        ]
        print(name, *map(flagged, variants), sep=" | ")


def slides(folder: Path) -> None:
    method = Registry.installed().create("tissue_method", "colour")
    for name, mpp in SLIDES.items():
        with open_slide(folder / name, mpp) as slide:
            scene = build_scene(slide, slide.overview(), method, 224, MPP)
            patches = slide.read_patches(scene.corners(scene.tiles.centres()))
        start = time.process_time()
        share = flagged(patches)
        each = (time.process_time() - start) / len(patches)
        print(f"{name}: {share} of {len(patches)} patches, {each * 1e6:.0f} µs each")


if __name__ == "__main__":
    kather(Path(sys.argv[1]) / "kather2016")
    slides(Path(sys.argv[1]) / "slides")
