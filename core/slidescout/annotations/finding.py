"""Pairs slides with their annotation files."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from slidescout_contracts import DataError

from ..slides.names import slide_key
from ..spelling import folded
from .reading import SUFFIXES


class AnnotationFiles:
    """A file, or a folder and its subfolders, where a file is named as its slide is."""

    def __init__(self, source: Path) -> None:
        if not source.exists():
            raise DataError(f"{source}: no such annotation file or folder. Check the path.")
        if source.suffix.lower() == ".zip" and source.is_file():
            raise DataError(f"{source}: is an archive. Unzip it, and name the folder.")
        self._source = source
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in sorted(source.rglob("*")):
            hidden = any(part.startswith(".") for part in path.relative_to(source).parts)
            if path.suffix.lower() in SUFFIXES and not hidden:
                # Some tools keep the slide's extension, as in `a.svs.geojson`.
                self._by_name[slide_key(path.stem)].append(path)

    def of(self, name: str) -> Path | None:
        if self._source.is_file():
            return self._source
        paths = self._by_name.get(folded(name), [])
        if len(paths) > 1:
            raise DataError(
                f"{paths[0]} and {paths[1]} both annotate {name}. "
                "Name a folder that holds one file for each slide."
            )
        return paths[0] if paths else None

    def of_each(self, names: Sequence[str]) -> list[Path | None]:
        if self._source.is_file() and len(names) > 1:
            raise DataError(
                f"{self._source}: one file cannot annotate {len(names)} slides. "
                "Name a folder that holds one file for each, named as its slide is."
            )
        return [self.of(name) for name in names]

    def unclaimed(self, names: Sequence[str]) -> list[Path]:
        """The files that belong to none of these slides."""
        claimed = {folded(name) for name in names}
        return [paths[0] for name, paths in self._by_name.items() if name not in claimed]
