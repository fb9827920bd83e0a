"""Finds the slide that a result was made from."""

from collections import defaultdict
from collections.abc import Sequence
from os.path import isfile
from pathlib import Path

from slidescout_contracts import ConfigError, SlideError

from ..engine.fingerprints import slide_fingerprint
from ..engine.record import Record


class SlideFinder:
    def __init__(self, folders: Sequence[Path]) -> None:
        """`folders` are searched, to any depth, for slides that have moved."""
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for folder in folders:
            if not folder.is_dir():
                raise ConfigError(f"{folder}: is not a folder. Give --slides the slides' folder.")
            for path in folder.rglob("*"):
                self._by_name[path.name].append(path)

    def find(self, record: Record) -> Path:
        """A name is not enough: these overlays on another patient's tissue would mislead."""
        was = record.slide.path
        namesakes = [each for each in (was, *self._by_name.get(was.name, ())) if isfile(each)]  # noqa: PTH113 (it never raises)
        analysed = record.provenance.inputs.get("slide")
        for path in namesakes:
            if analysed and slide_fingerprint(path) == analysed:
                return path
        cause = (
            f"{namesakes[-1]}: is not the slide that was analysed, or cannot be read."
            if namesakes
            else f"{was}: the slide is no longer there."
        )
        raise SlideError(f"{cause} Name its folder with --slides, or run it again.")
