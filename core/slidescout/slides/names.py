"""What each slide is called."""

from os import PathLike
from pathlib import Path

from ..spelling import folded

SLIDE_SUFFIXES = (
    *(".ome.tiff", ".ome.tif", ".ome.btf", ".tiff", ".tif", ".btf", ".qptiff", ".svs", ".ndpi"),
    *(".vms", ".vmu", ".scn", ".mrxs", ".svslide", ".bif", ".czi", ".avs", ".dcm"),
)
# In a folder, these are far more often thumbnails or results than slides.
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")


def slide_name(path: str | PathLike[str]) -> str:
    """The file's name without a known extension. It is safe as the name of a folder."""
    name = Path(path).name
    known = SLIDE_SUFFIXES + _PICTURE_SUFFIXES
    suffix = next((each for each in known if name.lower().endswith(each)), "")
    stem = name[: len(name) - len(suffix)]
    return next((each for each in (stem, name) if each.strip(". ")), "slide")


def slide_key(slide: str) -> str:
    """What all spellings of one slide's name have in common."""
    return folded(slide_name(slide))
