"""Which slides hold tumour."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path

from slidescout_contracts import DataError

from .annotations.slide_labels import read_slide_labels
from .slides.names import slide_name
from .spelling import folded


class Labels(Mapping[str, bool]):
    """Whether each slide has tumour. A name is found whatever its extension or letter case."""

    def __init__(self, has_tumour: Mapping[str, bool]) -> None:
        self._by_key = {folded(name): value for name, value in has_tumour.items()}

    def __getitem__(self, slide: str) -> bool:
        return self._by_key[slide_key(slide)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_key)

    def __len__(self) -> int:
        return len(self._by_key)


def read_labels(path: str | PathLike[str]) -> Labels:
    """Read a table such as CAMELYON16's `reference.csv`. Empty labels are left out."""
    rows = read_slide_labels(Path(path))
    known = {name: row.has_tumour for name, row in rows.items() if row.has_tumour is not None}
    if not known:
        raise DataError(f"{path}: labels no slide. Give it a 'label' column of tumour or normal.")
    return Labels(known)


def slide_key(slide: str) -> str:
    """What all spellings of one slide's name have in common."""
    return folded(slide_name(slide))
