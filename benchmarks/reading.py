"""Reading speed beside other libraries, and the whole pipeline with a model that costs nothing.

The slides are synthetic. fastslide and tiffslide are left out where they are not installed.
"""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import typer

from slidescout.registry import Registry
from slidescout.slides.slide import Slide, open_slide
from slidescout_contracts import Corners, Mpp, Scene

from .free_model import free_pipeline
from .other_readers import installed_readers
from .slides import CACHE, MPP_20X, MPP_40X, synthetic_slide

CASES = (
    ("20x, own scale", MPP_20X, 224, MPP_20X),
    ("20x, resampled", MPP_20X, 150, 0.495),
    ("40x, halved", MPP_40X, 224, 2 * MPP_40X),
    ("40x, resampled", MPP_40X, 224, 0.5),
)
_GRID_PATCHES, _SCATTERED_PATCHES, _PEER_PATCHES = 2000, 300, 150


def main(cache: Path = CACHE, repeats: int = 3) -> None:
    """Only tissue is read. The second table needs a quiet machine, and Linux."""
    slides = {mpp: synthetic_slide(mpp, cache=cache) for mpp in (MPP_20X, MPP_40X)}
    compare_readers(slides, repeats)
    time_pipeline(slides, repeats)


def compare_readers(slides: dict[float, Path], repeats: int) -> None:
    registry, others = Registry.installed(), installed_readers()
    print("Patches per second of CPU time, on one thread.\n")
    _heading("slide", "patch", "order", "slidescout", *others, "times OpenSlide")
    for name, slide_mpp, size_px, mpp in CASES:
        with open_slide(slides[slide_mpp], registry=registry) as slide:
            side = slide.geometry.patch_side(size_px, Mpp(mpp))
            grid = _tissue_grid(slide, side, registry)
            scattered = np.random.default_rng(0).permutation(grid)[:_SCATTERED_PATCHES]
            for order, xy in (("grid", _middle(grid, _GRID_PATCHES)), ("scattered", scattered)):
                # A narrow block, so that the others' tile caches serve them well.
                few = xy[:_PEER_PATCHES] if order == "scattered" else _block(xy, side)
                reads = [partial(_read, slide, xy, size_px, mpp)]
                reads += [partial(read, slide.path, few, side, size_px) for read in others.values()]
                rates = np.array([[_cpu_rate(read) for read in reads] for _ in range(repeats)])
                figures = (f"{rate:,.0f}" for rate in np.median(rates, axis=0))
                ratio = median(rates[:, 0] / rates[:, 1])
                _row(name, f"{size_px} px", order, *figures, f"{ratio:.1f}x")


def time_pipeline(slides: dict[float, Path], repeats: int) -> None:
    cores = sorted(os.sched_getaffinity(0))
    counts = [count for count in (1, 2, 4, 8, 16, 32) if count <= len(cores)]
    print("\nPatches per second from slide to results, tile by tile, with a free model.\n")
    columns = (f"on {count} cores" for count in counts[1:])
    _heading("slide", "patches", "open to tissue", "of CPU time", "on 1 core", *columns)
    for name, slide_mpp, size_px, mpp in CASES:
        analyse, rates, cpu_rates = free_pipeline(size_px, mpp).analyse, [], []
        for count in counts * repeats:
            os.sched_setaffinity(0, cores[:count])
            started = time.process_time()
            record = analyse(slides[slide_mpp]).record
            rates.append(record.patches / record.timings["total"])
            if count == 1:
                cpu_rates.append(record.patches / (time.process_time() - started))
        os.sched_setaffinity(0, cores)
        one, *more = np.median(np.reshape(rates, (repeats, -1)), axis=0)
        scaled = (f"{rate:,.0f} ({rate / one:.2f}x)" for rate in more)
        facts = f"{record.patches:,}", f"{record.timings['tissue']:.2f} s"
        _row(name, *facts, f"{median(cpu_rates):,.0f}", f"{one:,.0f}", *scaled)


def _tissue_grid(slide: Slide, side: int, registry: Registry) -> Corners:
    tissue = registry.create("tissue_method", "colour").detect(slide.overview(), slide.geometry)
    scene = Scene(slide.geometry, tissue, side)
    return scene.corners(scene.tiles.centres())


def _middle(xy: Corners, count: int) -> Corners:
    return xy[max(0, len(xy) - count) // 2 :][:count]


def _block(xy: Corners, side: int) -> Corners:
    near = np.abs(xy[:, 0] - np.median(xy[:, 0])) < 8 * side
    return xy[near][:_PEER_PATCHES]


def _read(slide: Slide, xy: Corners, size_px: int, mpp: float) -> int:
    return sum(len(batch.rows) for batch in slide.stream(xy, size_px, mpp, 16, threads=1))


def _cpu_rate(read: Callable[[], int]) -> float:
    started = time.process_time()
    return read() / (time.process_time() - started)


def _heading(*names: str) -> None:
    _row(*names)
    print("|---" * len(names) + "|")


def _row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
