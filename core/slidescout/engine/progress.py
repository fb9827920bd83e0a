"""How far the work has come, for whoever shows it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol


class Progress(Protocol):
    def expect(self, patches: int) -> None:
        """That many more patches are about to be read."""

    def advance(self, patches: int) -> None: ...


class NoProgress:
    def expect(self, patches: int) -> None:
        pass

    def advance(self, patches: int) -> None:
        pass


type Watcher = Callable[[str], AbstractContextManager[Progress]]
"""Shows the progress of a step with that title."""


def unwatched(title: str) -> AbstractContextManager[Progress]:
    return nullcontext(NoProgress())
