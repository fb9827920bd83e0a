"""Gives each slide the scale, annotation file and mask that the config holds for it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from slidescout_contracts import DataError

from ..annotations.finding import AnnotationFiles
from ..annotations.slide_labels import TUMOUR_OR_NOT
from ..config.run import RunConfig
from ..slides.names import slide_key
from ..tissue.given import MASK_SUFFIXES
from .entry import Entry

_MASK_WORD = re.compile(r"[_.\- ](mask|tissue)$", re.IGNORECASE)


def with_companions(entries: Sequence[Entry], config: RunConfig) -> list[Entry]:
    """What an entry has of its own stays. An entry that is another's mask is dropped."""
    entries = [each.model_copy(update={"mpp": each.mpp or config.mpp}) for each in entries]
    if config.mask:
        entries = _with_masks(entries, config.mask.expanduser())
    if config.annotations:
        entries = _with_annotations(entries, config.annotations.expanduser())
    return entries


def require_annotated(entries: Sequence[Entry]) -> None:
    """A slide with no annotation file passes for normal only where a manifest says that it is."""
    if lacking := unannotated(entries):
        first, others = lacking[0], len(lacking) - 1
        also = f" ({others} more like it)" if others else ""
        raise DataError(
            f"{first.path}: has no annotation file, and is not known to be normal{also}. Add one "
            f"named {first.stem}.xml, .geojson or .csv to the --annotations folder, or list the "
            "slide in a manifest with an 'annotation' or with the 'label' normal."
        )


def unannotated(entries: Sequence[Entry]) -> list[Entry]:
    return [
        each
        for each in entries
        if not each.annotation and TUMOUR_OR_NOT.get((each.label or "").casefold()) is not False
    ]


def _with_annotations(entries: Sequence[Entry], source: Path) -> list[Entry]:
    files = iter(AnnotationFiles(source).of_each([it.stem for it in entries if not it.annotation]))
    paired = [it.model_copy(update={"annotation": it.annotation or next(files)}) for it in entries]
    require_annotated(paired)
    return paired


def _with_masks(entries: Sequence[Entry], source: Path) -> list[Entry]:
    if not source.exists():
        raise DataError(f"{source}: no such mask file or folder. Check the path.")
    by_slide = _masks_in(source)
    found = {}
    for entry in entries:
        key = slide_key(entry.alias or entry.path.name)
        named = [source] if source.is_file() else by_slide[key]
        others = [path for path in named if path.resolve() != entry.path.resolve()]
        found[entry] = [entry.mask] if entry.mask else others
    masks = {path.resolve() for paths in found.values() for path in paths}
    slides = [each for each in entries if each.path.resolve() not in masks]

    if source.is_file() and (count := sum(not each.mask for each in slides)) > 1:
        raise DataError(
            f"{source}: one file cannot mask {count} slides. "
            "Name a folder that holds one file for each, named as its slide is."
        )
    for entry in slides:
        if len(found[entry]) != 1:
            raise DataError(
                f"{source}: holds {len(found[entry]) or 'no'} masks for {entry.path.name}. Give "
                "each slide one, named as it is, or name masks in a manifest's 'mask' column."
            )
    return [each.model_copy(update={"mask": found[each][0]}) for each in slides]


def _masks_in(folder: Path) -> dict[str, list[Path]]:
    by_slide = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in MASK_SUFFIXES and path.is_file():
            for key in {slide_key(path.stem), slide_key(_MASK_WORD.sub("", path.stem))}:
                by_slide[key].append(path)
    return by_slide
