"""Reads batches on threads, a few ahead of the network."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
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
        with ThreadPoolExecutor(threads) as pool:
            asked = time.perf_counter()
            for read in pool.map(lambda it: (it, self.read(it)), batches, buffersize=2 * threads):
                self.waited_s += time.perf_counter() - asked
                yield read
                asked = time.perf_counter()
