"""Gives each slide the scale, annotation file and mask that the config holds for it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from slidescout_contracts import DataError

from ..annotations.finding import AnnotationFiles
from ..config.run import RunConfig
from ..labels import slide_key
from ..slides.names import slide_name
from ..tissue.given import MASK_SUFFIXES
from .entry import Entry

_MASK_WORD = re.compile(r"[_.\- ](mask|tissue)$", re.IGNORECASE)


def with_companions(entries: Sequence[Entry], config: RunConfig) -> list[Entry]:
    """What an entry has of its own stays. An entry that is another's mask is dropped."""
    entries = [each.model_copy(update={"mpp": each.mpp or config.mpp}) for each in entries]
    if config.mask:
        entries = _with_masks(entries, config.mask.expanduser())
    if config.annotations:
        names = [slide_name(each.path) for each in entries if not each.annotation]
        files = iter(AnnotationFiles(config.annotations.expanduser()).of_each(names))
        entries = [
            each.model_copy(update={"annotation": each.annotation or next(files)})
            for each in entries
        ]
    return entries


def _with_masks(entries: Sequence[Entry], source: Path) -> list[Entry]:
    if not source.exists():
        raise DataError(f"{source}: no such mask file or folder. Check the path.")
    by_slide = _masks_in(source)
    found = {}
    for entry in entries:
        named = [source] if source.is_file() else by_slide[slide_key(entry.path.name)]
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
