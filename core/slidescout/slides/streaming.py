"""Reads patches on threads, into a ring of batches, ahead of whoever consumes them."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Corners, Mask, Patches, Points, SlideError
from slidescout_contracts.reading import Plane
from slidescout_contracts.system import usable_cores

from .resampling import resample
from .sweep import Sweep

_JOB_PIXELS = 16 * 224 * 224
_PIXELS_IN_FLIGHT = 64 * _JOB_PIXELS


@dataclass(frozen=True, eq=False)
class Batch:
    rows: NDArray[np.intp]
    """Which of the places asked for these are."""
    patches: Patches
    """Overwritten once the next batch is asked for."""
    readable: Mask
    """A patch that is not readable is all white."""


def stream_plane(
    plane: Plane,
    xy: Corners | Points,
    side: float,
    size_px: int,
    batch_size: int,
    threads: int | None = None,
) -> Generator[Batch, None, None]:
    """Squares of `side` level-0 pixels, cut at the plane's nearest pixel, as `size_px` patches."""
    scale = plane.level.downsample
    sweep = Sweep(plane, np.rint(xy / scale).astype(np.int64), max(1, round(side / scale)))
    total, pixels = len(xy), max(sweep.side, size_px) ** 2
    threads = max(1, min(threads or usable_cores(), _PIXELS_IN_FLIGHT // pixels))
    # A job is worth a thread's waking, whatever the batch size, yet small reads use every thread.
    job = max(1, min(_JOB_PIXELS // pixels, total // threads))
    # Whole batches, so that none wraps: one in use, the next, and room for every thread's job.
    slots = batch_size * (2 + -(-(threads + 1) * job // batch_size))
    ring = np.empty((min(slots, total), size_px, size_px, 3), np.uint8)
    readable = np.ones(total, np.bool_)

    pool = ThreadPoolExecutor(threads, thread_name_prefix="slidescout-read")
    jobs: deque[Future[int]] = deque()
    submitted = finished = 0
    try:
        for start in range(0, total, batch_size):
            stop = min(start + batch_size, total)
            while submitted < total and (end := min(submitted + job, total)) <= start + slots:
                jobs.append(pool.submit(_fill, sweep, range(submitted, end), ring, readable))
                submitted = end
            while finished < stop:
                finished = jobs.popleft().result()
            patches = ring[start % slots :][: stop - start]
            yield Batch(sweep.order[start:stop], patches, readable[start:stop])
    finally:
        pool.shutdown(cancel_futures=True)


def _fill(sweep: Sweep, numbers: range, ring: Patches, readable: Mask) -> int:
    window = np.empty((sweep.side, sweep.side, 3), np.uint8)
    for number in numbers:
        patch = ring[number % len(ring)]
        try:
            if patch.shape == window.shape:
                sweep.cut(number, patch)
            else:
                sweep.cut(number, window)
                resample(window, patch)
        except SlideError:
            patch.fill(255)
            readable[number] = False
    sweep.finish(numbers)
    return numbers.stop
