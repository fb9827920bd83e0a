"""Reads batches on threads, a few ahead of the network."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Patches
from slidescout_contracts.system import usable_cores

type Indices = NDArray[np.intp]

MAX_THREADS = 8


def in_batches(indices: Indices, size: int) -> list[Indices]:
    """Batches of nearly equal size, and never a lone patch, which batch norm cannot train on."""
    return np.array_split(indices, max(1, min(-(-len(indices) // size), len(indices) // 2)))


@dataclass
class ReadAhead:
    read: Callable[[Indices], Patches]
    waited_s: float = 0

    def __call__(self, batches: Iterable[Indices]) -> Iterator[tuple[Indices, Patches]]:
        threads = min(MAX_THREADS, usable_cores())
        pending: deque[tuple[Indices, Future[Patches]]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for batch in batches:
                pending.append((batch, pool.submit(self.read, batch)))
                if len(pending) > 2 * threads:
                    yield self._wait(*pending.popleft())
            while pending:
                yield self._wait(*pending.popleft())

    def _wait(self, batch: Indices, pixels: Future[Patches]) -> tuple[Indices, Patches]:
        start = time.perf_counter()
        patches = pixels.result()
        self.waited_s += time.perf_counter() - start
        return batch, patches
