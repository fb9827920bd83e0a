"""Lends each thread a handle of its own on one file."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol


class Closable(Protocol):
    def close(self) -> None: ...


class Handles[Handle: Closable]:
    """One that raised is not lent again: after an error, an OpenSlide handle fails for good."""

    def __init__(self, open_one: Callable[[], Handle]) -> None:
        self._open_one = open_one
        self._idle: deque[Handle] = deque()

    @contextmanager
    def borrowed(self) -> Iterator[Handle]:
        try:
            handle = self._idle.pop()
        except IndexError:
            handle = self._open_one()
        try:
            yield handle
        except BaseException:
            handle.close()
            raise
        self._idle.append(handle)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
