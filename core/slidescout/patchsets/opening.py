"""Opens training data of either kind."""

from pathlib import Path

from slidescout_contracts import DataError, Mpp
from slidescout_contracts.training import PatchSet

from .folders import FolderPatchSet
from .layout import HEADER_FILE
from .stored import StoredPatchSet


def open_patch_set(path: Path | str, mpp: Mpp | None = None) -> PatchSet:
    """Open what `extract` wrote, or a folder per class. `mpp` is the scale of the images."""
    folder = Path(path)
    if not folder.is_dir():
        raise DataError(
            f"{folder}: not a folder. Name one that `slidescout extract` wrote, "
            "or one that holds a folder of images for each class."
        )
    if not (folder / HEADER_FILE).exists():
        return FolderPatchSet(folder, mpp)
    stored = StoredPatchSet(folder)
    if mpp is not None and not same_scale(mpp, stored.mpp):
        raise DataError(
            f"{folder}: its patches were extracted at {stored.mpp:g} µm/px, not {mpp:g}. "
            "Leave out --mpp."
        )
    return stored


def same_scale(one: Mpp, other: Mpp) -> bool:
    """Whether two scales differ by no more than scanners of one magnification do."""
    return abs(one - other) <= 0.03 * max(one, other)
