"""The slides of one run."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock

from ..engine.record import RECORD_FILE, Record
from ..evaluation.cases import StoredCase, read_run
from .finding import SlideFinder
from .slide_view import SlideView

_OPEN_SLIDES = 4


class RunView:
    def __init__(self, folder: Path, slide_folders: Sequence[Path] = ()) -> None:
        cases = read_run(folder)
        self.title = folder.resolve().name
        self.records = [case.record for case in cases]
        self._folders = {case.name: case.folder for case in cases}
        self._finder = SlideFinder(slide_folders)
        self._recent = lru_cache(_OPEN_SLIDES)(self._open)
        self._lock = Lock()

    def __contains__(self, name: str) -> bool:
        return name in self._folders

    def __getitem__(self, name: str) -> SlideView:
        """A slide that has been run again since it was opened is opened anew."""
        folder = self._folders[name]
        with self._lock:
            return self._recent(folder, (folder / RECORD_FILE).stat().st_mtime_ns)

    def _open(self, folder: Path, modified: int) -> SlideView:
        return SlideView(StoredCase(folder, Record.read(folder)), self._finder)
