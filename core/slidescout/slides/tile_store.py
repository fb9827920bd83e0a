"""Holds the decoded tiles that a sweep's threads share."""

import heapq
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Patches, SlideError
from slidescout_contracts.reading import Plane

from .encoded import EncodedPlane

WHITE = -1
"""The key of what lies off the plane."""


class TileStore:
    """All tiles lie in one array, so that one call can copy from many of them.

    A tile's key is its index in the plane, plus a multiple of the plane's tile count. Jobs take
    turns to claim tiles, and each decodes those that no earlier job has claimed. `fronts[n]` is
    the least key that window n, or any later one, needs.
    """

    def __init__(
        self, plane: Plane, tile: tuple[int, int], capacity: int, fronts: NDArray[np.int64]
    ) -> None:
        self.pixels = np.empty((capacity + 1, tile[1], tile[0], 3), np.uint8)
        self.pixels[0] = 255
        self.corrupt = np.zeros(capacity + 1, np.bool_)
        self._plane, self._fronts = plane, fronts
        self._columns = -(-plane.level.width // tile[0])
        self._count = self._columns * -(-plane.level.height // tile[1])
        self._changed = Condition()
        self._slots = {WHITE: 0}
        self._oldest_first: list[int] = []
        # The slot freed last is used first: it is still in the cache, and the rest stay untouched.
        self._free = list(range(capacity, 0, -1))
        self._decoding: set[int] = set()
        self._finished: dict[int, int] = {}
        self._first_unclaimed = self._first_unfinished = 0
        self._abandoned = False

    @contextmanager
    def holding(self, windows: range, keys: list[int]) -> Iterator[list[int]]:
        """The slot in `pixels` of each key, for the job that cuts these windows."""
        distinct = set(keys) - {WHITE}
        with self._changed:
            self._changed.wait_for(lambda: self._abandoned or self._is_turn(windows, distinct))
            claimed = self._claim(distinct)
            slots = [self._slots[key] for key in keys]
            self._first_unclaimed = windows.stop
            self._changed.notify_all()
        self._decode(claimed)
        with self._changed:
            self._decoding.difference_update(claimed.values())
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._abandoned or self._decoding.isdisjoint(slots))
            self._raise_if_abandoned()
        yield slots
        with self._changed:
            self._release(windows)
            self._changed.notify_all()

    def abandon(self) -> None:
        """Make every job fail that waits, or would wait, for another."""
        with self._changed:
            self._abandoned = True
            self._changed.notify_all()

    def _raise_if_abandoned(self) -> None:
        if self._abandoned:
            raise SlideError("reading was stopped")

    def _is_turn(self, windows: range, keys: set[int]) -> bool:
        return self._first_unclaimed == windows.start and len(self._free) >= len(keys)

    def _claim(self, keys: set[int]) -> dict[int, int]:
        self._raise_if_abandoned()
        claimed = {key: self._free.pop() for key in sorted(keys) if key not in self._slots}
        self._slots |= claimed
        self._decoding.update(claimed.values())
        for key in claimed:
            heapq.heappush(self._oldest_first, key)
        return claimed

    def _release(self, windows: range) -> None:
        self._finished[windows.start] = windows.stop
        while self._first_unfinished in self._finished:
            self._first_unfinished = self._finished.pop(self._first_unfinished)
        if self._first_unfinished < len(self._fronts):
            front = int(self._fronts[self._first_unfinished])
            while self._oldest_first and self._oldest_first[0] < front:
                self._free.append(self._slots.pop(heapq.heappop(self._oldest_first)))

    def _decode(self, claimed: dict[int, int]) -> None:
        indices, slots = [key % self._count for key in claimed], list(claimed.values())
        if isinstance(self._plane, EncodedPlane):
            self.corrupt[slots] = self._plane.decode_into(indices, self.pixels, slots)
        else:
            self.corrupt[slots] = self._read_into(indices, self.pixels, slots)

    def _read_into(self, indices: list[int], pixels: Patches, slots: list[int]) -> list[bool]:
        level, (tile_height, tile_width) = self._plane.level, pixels.shape[1:3]
        corrupt = [False] * len(indices)
        for number, (index, slot) in enumerate(zip(indices, slots, strict=True)):
            y, x = index // self._columns * tile_height, index % self._columns * tile_width
            width, height = min(tile_width, level.width - x), min(tile_height, level.height - y)
            pixels[slot] = 255
            try:
                pixels[slot, :height, :width] = self._plane.read(x, y, width, height)
            except SlideError:
                corrupt[number] = True
        return corrupt
