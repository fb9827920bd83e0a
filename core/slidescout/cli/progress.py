"""Progress bars. They show only on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich import progress
from rich.console import Console

from .printable import printable


@dataclass
class Bar:
    """The engine's `Progress`, for one slide."""

    display: progress.Progress
    task: progress.TaskID
    total: int = 0

    def expect(self, patches: int) -> None:
        self.total += patches
        self.display.update(self.task, total=self.total)

    def advance(self, patches: int) -> None:
        self.display.advance(self.task, patches)


def new_display() -> progress.Progress:
    console = Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("patches"),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )


@contextmanager
def bar_on(display: progress.Progress, title: str) -> Iterator[Bar]:
    """One of several bars that may move at once."""
    task = display.add_task(printable(title), total=None)
    try:
        yield Bar(display, task)
    finally:
        display.remove_task(task)


@contextmanager
def lone_bar(title: str) -> Iterator[Bar]:
    """A bar with a display of its own."""
    with new_display() as display, bar_on(display, title) as bar:
        yield bar
