"""The progress bar."""

from types import TracebackType
from typing import Self

from rich import progress
from rich.console import Console


class ProgressBar:
    """The engine's `Progress`, for one slide. It shows only on a terminal."""

    def __init__(self, title: str) -> None:
        console = Console(stderr=True)
        self._bar = progress.Progress(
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
        self._task = self._bar.add_task(title, total=None)
        self._total = 0

    def expect(self, patches: int) -> None:
        self._total += patches
        self._bar.update(self._task, total=self._total)

    def advance(self, patches: int) -> None:
        self._bar.advance(self._task, patches)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._bar.stop()
