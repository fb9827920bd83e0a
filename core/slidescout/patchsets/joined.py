"""Several patch sets as one, such as a training set and the hard negatives mined for it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import DataError, Patches
from slidescout_contracts.training import PatchSet

from .grouping import groups_of
from .opening import same_scale
from .stored import StoredPatchSet, stored_slides


class JoinedPatchSet:
    """Classes are matched by name. There is a scale only if every set has one."""

    def __init__(self, sets: Sequence[PatchSet]) -> None:
        _require_alike(sets)
        self._sets = sets
        self._starts = np.cumsum([0, *(len(each.labels) for each in sets)])
        self.name = " + ".join(each.name for each in sets)
        self.patch_px = sets[0].patch_px
        self.mpp = sets[0].mpp if all(each.mpp for each in sets) else None
        self.classes, self.labels = _joined_labels(sets)
        self.groups = _joined_groups(sets)

    def read(self, indices: NDArray[np.intp]) -> Patches:
        indices = np.asarray(indices)
        patches = np.empty((len(indices), self.patch_px, self.patch_px, 3), np.uint8)
        owners = np.searchsorted(self._starts, indices, side="right") - 1
        for owner in np.unique(owners).tolist():
            its = owners == owner
            patches[its] = self._sets[owner].read(indices[its] - self._starts[owner])
        return patches


def _require_alike(sets: Sequence[PatchSet]) -> None:
    first, *others = sets
    for other in others:
        if other.patch_px != first.patch_px:
            raise DataError(
                f"{other.name} has patches of {other.patch_px} px, and {first.name} of "
                f"{first.patch_px}. Extract them at one size."
            )
    scales = [(each.name, each.mpp) for each in sets if each.mpp]
    for name, mpp in scales[1:]:
        if not same_scale(mpp, scales[0][1]):
            raise DataError(
                f"{name} has patches at {mpp:g} µm/px, and {scales[0][0]} at {scales[0][1]:g}. "
                "Extract them at one scale."
            )


def _joined_labels(sets: Sequence[PatchSet]) -> tuple[list[str], NDArray[np.intp]]:
    classes: list[str] = []
    places: dict[str, int] = {}

    def place(name: str) -> int:
        spelling = name.casefold().replace("tumor", "tumour")
        if spelling not in places:
            places[spelling] = len(classes)
            classes.append(name)
        return places[spelling]

    labels = [np.array([*map(place, each.classes)], np.intp)[each.labels] for each in sets]
    return classes, np.concatenate(labels)


def _joined_groups(sets: Sequence[PatchSet]) -> NDArray[np.str_] | None:
    if all(each.groups is None for each in sets):
        return None
    known = groups_of(stored_slides(sets))

    def groups(each: PatchSet) -> NDArray[np.str_]:
        if isinstance(each, StoredPatchSet):
            return each.grouped(known)
        if each.groups is None:
            return np.full(len(each.labels), "")
        patients = {slide.name: group for slide, group in known.items()}
        return np.array([patients.get(name, name) for name in each.groups])

    return np.concatenate([groups(each) for each in sets])
