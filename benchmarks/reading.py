"""Patches read per second of CPU time, beside OpenSlide, on synthetic gigapixel slides."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import openslide
import typer
from PIL import Image

from slidescout.registry import Registry
from slidescout.slides.slide import Slide, open_slide
from slidescout_contracts import Corners, Mpp, Scene

from .slides import CACHE, MPP_20X, MPP_40X, synthetic_slide

CASES = (
    ("20x at its own scale", MPP_20X, 224, MPP_20X),
    ("20x resampled", MPP_20X, 224, 0.495),
    ("20x resampled", MPP_20X, 150, 0.495),
    ("40x halved", MPP_40X, 224, 2 * MPP_40X),
    ("40x resampled", MPP_40X, 224, 0.5),
    ("40x resampled", MPP_40X, 150, 0.495),
)
_OPENSLIDE_PATCHES = 400
_SCATTERED_PATCHES = 300


def main(cache: Path = CACHE, repeats: int = 3, threads: int = 1) -> None:
    """Only tissue is read: all of it tile by tile, then a scattered sample."""
    registry = Registry.installed()
    print("| slide | patch | order | slidescout | OpenSlide | ratio |\n|---|---|---|---|---|---|")
    notes = {}
    for name, slide_mpp, size_px, mpp in CASES:
        with open_slide(synthetic_slide(slide_mpp, cache=cache), registry=registry) as slide:
            started = time.process_time()
            overview = slide.overview()
            seen = time.process_time()
            tissue = registry.create("tissue_method", "colour").detect(overview, slide.geometry)
            notes[slide_mpp] = (
                f"{slide.path.name}: overview of {overview.values.shape[1::-1]} px in "
                f"{seen - started:.2f} s, tissue in {time.process_time() - seen:.2f} s"
            )
            scene = Scene(slide.geometry, tissue, slide.geometry.patch_side(size_px, Mpp(mpp)))
            grid = scene.corners(scene.tiles.centres())
            scattered = np.random.default_rng(0).permutation(grid)[:_SCATTERED_PATCHES]
            for order, xy in (("grid", grid), ("scattered", scattered)):
                pairs = [_both_rates(slide, xy, size_px, mpp, threads) for _ in range(repeats)]
                ours, theirs = np.median(pairs, axis=0)
                ratio = median(one / other for one, other in pairs)
                print(
                    f"| {name} | {size_px} px at {mpp:g} | {order} "
                    f"| {ours:,.0f} | {theirs:,.0f} | {ratio:.1f}x |"
                )
    print("", *notes.values(), sep="\n")


def _both_rates(
    slide: Slide, xy: Corners, size_px: int, mpp: float, threads: int
) -> tuple[float, float]:
    def ours() -> int:
        return sum(len(batch.rows) for batch in slide.stream(xy, size_px, mpp, 16, threads))

    def theirs() -> int:
        # Whole rows from the middle, in order, so that OpenSlide's own tile cache serves it well.
        sample = xy[max(0, len(xy) - _OPENSLIDE_PATCHES) // 2 :][:_OPENSLIDE_PATCHES]
        side = slide.geometry.patch_side(size_px, Mpp(mpp))
        with openslide.OpenSlide(slide.path) as reference:
            for corner in sample.tolist():
                region = reference.read_region(corner, 0, (side, side)).convert("RGB")
                np.asarray(region.resize((size_px, size_px), Image.Resampling.BILINEAR))
        return len(sample)

    return _rate(ours), _rate(theirs)


def _rate(read: Callable[[], int]) -> float:
    started = time.process_time()
    return read() / (time.process_time() - started)


if __name__ == "__main__":
    typer.run(main)
