"""Reads patches on threads, into a ring of batches, ahead of whoever consumes them."""

from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Corners, Mask, Patches, Points
from slidescout_contracts.reading import Image, Plane
from slidescout_contracts.system import usable_cores

from .sweep import RegionSweep, TileSweep

_JOB_PIXELS = 16 * 224 * 224
_PIXELS_IN_FLIGHT = 64 * _JOB_PIXELS

type Flag = Callable[[Image], bool]
"""A question that the reading threads ask of each readable patch."""


@dataclass(frozen=True, eq=False)
class Batch:
    rows: NDArray[np.intp]
    """Which of the places asked for these are."""
    patches: Patches
    """Overwritten once the next batch is asked for."""
    readable: Mask
    """A patch that is not readable is all white."""
    flagged: Mask
    """Which patches the stream's `flag` held true of."""


def stream_plane(
    plane: Plane,
    xy: Corners | Points,
    side: float,
    size_px: int,
    batch_size: int,
    threads: int | None = None,
    flag: Flag | None = None,
) -> Generator[Batch]:
    """Squares of `side` level-0 pixels, cut at the plane's nearest pixel, as `size_px` patches."""
    scale, total = plane.level.downsample, len(xy)
    corners, window = np.rint(xy / scale).astype(np.int64), max(1, round(side / scale))
    pixels = max(window, size_px) ** 2
    threads = max(1, min(threads or usable_cores(), _PIXELS_IN_FLIGHT // pixels))
    # A job is worth a thread's waking, whatever the batch size, yet small reads use every thread.
    job = max(1, min(_JOB_PIXELS // pixels, total // threads))
    sweep = (
        TileSweep(plane, plane.tile, corners, window, job, threads)
        if plane.tile
        else RegionSweep(plane, corners, window, job)
    )
    # Whole batches, so that none wraps: one in use, the next, and room for every thread's job.
    slots = batch_size * (2 + -(-(threads + 1) * sweep.job // batch_size))
    ring = np.empty((min(slots, total), size_px, size_px, 3), np.uint8)
    readable, flagged = np.ones(total, np.bool_), np.zeros(total, np.bool_)

    def fill(start: int, stop: int) -> int:
        patches = ring[start % slots :][: stop - start]
        readable[start:stop] = good = sweep.cut(range(start, stop), patches)
        patches[~good] = 255
        if flag:
            flagged[start:stop] = [ok and flag(it) for it, ok in zip(patches, good, strict=True)]
        return stop

    def job_end(start: int) -> int:
        return min(start + sweep.job, total, (start // slots + 1) * slots)

    pool = ThreadPoolExecutor(threads, thread_name_prefix="slidescout-read")
    jobs: deque[Future[int]] = deque()
    # A lone patch, such as a viewer's tile, is not worth a thread.
    submitted = finished = fill(0, 1) if total == 1 else 0
    try:
        for start in range(0, total, batch_size):
            stop = min(start + batch_size, total)
            while submitted < total and (end := job_end(submitted)) <= start + slots:
                jobs.append(pool.submit(fill, submitted, end))
                submitted = end
            while finished < stop:
                finished = jobs.popleft().result()
            patches, part = ring[start % slots :][: stop - start], slice(start, stop)
            yield Batch(sweep.order[part], patches, readable[part], flagged[part])
    finally:
        sweep.abandon()
        pool.shutdown(cancel_futures=True)
