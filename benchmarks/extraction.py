"""`extract` beside an OpenSlide loop on synthetic slides, and `informed` on CAMELYON16 outlines."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openslide
import typer
from PIL import Image

from slidescout.extraction.extracting import extract
from slidescout.extraction.settings import ExtractSettings
from slidescout.patchsets.stored import StoredPatchSet
from slidescout.patchsets.writing import JPEG_QUALITY
from slidescout.registry import Registry
from tests.support.annotations import camelyon_outlines, write_asap
from tests.support.camelyon import choose_informed

from .slides import CACHE, DATA, MPP_20X, MPP_40X, synthetic_slide

CASES = (
    ("20x", MPP_20X, "grid", {}),
    ("20x", MPP_20X, "random", {"patches": 1000}),
    ("20x", MPP_20X, "random", {"patches": 150}),
    ("40x", MPP_40X, "grid", {}),
    ("40x", MPP_40X, "random", {"patches": 1000}),
    ("40x", MPP_40X, "random", {"patches": 150}),
)
_LOOP_PATCHES = 600


def main(cache: Path = CACHE, repeats: int = 3) -> None:
    """Rates are patches per second of CPU time, summed over threads. The clock needs idle cores."""
    registry = Registry.installed()
    print("| slide | sampler | patches | extract | loop | ratio | by the clock | reading back |")
    print("|---|---|---|---|---|---|---|---|")
    for name, mpp, sampler, options in CASES:
        slide = synthetic_slide(mpp, cache=cache)
        settings = ExtractSettings(sampler={"name": sampler, **options}, unannotated="normal")
        runs = [_rates(slide, settings, registry) for _ in range(repeats)]
        count, ours, theirs, ratio, by_clock, back = np.median(runs, axis=0)
        print(
            f"| {name} | `{sampler}` | {count:,.0f} | {ours:,.0f} | {theirs:,.0f} "
            f"| {ratio:.1f}x | {by_clock:.1f}x | {back:,.0f} |"
        )
    with TemporaryDirectory() as scratch:
        seconds = [
            _seconds(partial(choose_informed, write_asap(Path(scratch, "a.xml"), *outlines)))[0]
            for outlines in camelyon_outlines(DATA).values()
        ]
    print(
        f"\nReading, choosing and labelling on {len(seconds)} slides' outlines: "
        f"median {np.median(seconds):.2f} s, longest {max(seconds):.2f} s"
    )


def _rates(slide: Path, settings: ExtractSettings, registry: Registry) -> tuple[float, ...]:
    """All of `extract` is timed. The loop is spared finding tissue and choosing patches."""
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "set")
        seconds = _seconds(partial(extract, [slide], out, settings, registry))
        patches = StoredPatchSet(out)
        count = len(patches.labels)
        # In file order and from the middle, so that OpenSlide's own tile cache serves it well.
        rows = np.arange(count)[max(0, count - _LOOP_PATCHES) // 2 :][:_LOOP_PATCHES]
        theirs = len(rows) / _seconds(partial(_loop, slide, patches, rows, Path(scratch)))
        back = len(rows) / _seconds(partial(patches.read, rows))
    ours = count / seconds
    return count, ours[0], theirs[0], *(ours / theirs), back[0]


def _loop(slide: Path, patches: StoredPatchSet, rows: np.ndarray, out: Path) -> None:
    side, size = patches.header.slides[0].patch_side, patches.patch_px
    with openslide.OpenSlide(slide) as reference:
        for x, y in patches.xy[rows].tolist():
            region = reference.read_region((x, y), 0, (side, side)).convert("RGB")
            patch = region.resize((size, size), Image.Resampling.BILINEAR)
            patch.save(out / f"{x}_{y}.jpg", quality=JPEG_QUALITY, subsampling="4:4:4")


def _seconds(work: Callable[[], object]) -> np.ndarray:
    """Of CPU time, and by the clock."""
    started = np.array([time.process_time(), time.perf_counter()])
    work()
    return np.array([time.process_time(), time.perf_counter()]) - started


if __name__ == "__main__":
    typer.run(main)
