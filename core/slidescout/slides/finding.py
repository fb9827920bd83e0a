"""Finds the slides among files and folders."""

from collections.abc import Hashable, Iterable
from os import PathLike
from pathlib import Path

from ..registry import Registry
from .dicom_series import series_of
from .names import SLIDE_SUFFIXES
from .opening import readers


def find_slides(
    paths: Iterable[str | PathLike[str]], registry: Registry | None = None
) -> list[Path]:
    """Each slide once. Folders are searched to any depth; files are taken as given.

    With a registry, folders also yield the formats that its readers add.
    """
    added = [suffix for each in readers(registry) for suffix in each.suffixes] if registry else []
    slides: dict[Hashable, Path] = {}
    for path in map(Path, paths):
        for file in _slides_in(path, (*SLIDE_SUFFIXES, *added)) if path.is_dir() else [path]:
            slides.setdefault(_identity(file), file)
    return list(slides.values())


def _slides_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.name.lower().endswith(suffixes)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def _identity(path: Path) -> Hashable:
    """The files of one DICOM slide share a folder and a series."""
    if path.suffix.lower() == ".dcm" and (series := series_of(path)):
        return path.parent.resolve(), series
    return path.parent.resolve() / path.name
