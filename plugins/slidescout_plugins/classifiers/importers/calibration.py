"""Fits the user's labelled patches to an imported model."""

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import DataError, ModelCard, Patches
from slidescout_contracts.training import PatchSet

from ..export.folders import CALIBRATION_PATCHES
from ..export.samples import Sample, at_most
from ..training.carding import guess_roles
from ..training.resizing import resized

_FEWEST_PATCHES = 8
_LARGEST_STRETCH = 1.1


def samples_for(card: ModelCard, data: PatchSet | None) -> tuple[Sample | None, Sample | None]:
    """Patches to calibrate on, and the others to check on."""
    if data is None:
        return None, None
    everything = np.arange(len(data.labels))
    if len(everything) < _FEWEST_PATCHES:
        raise DataError(
            f"{data.name}: {len(everything)} patches are too few to calibrate and check on. "
            "Give some hundreds."
        )
    fitted = _FittedPatchSet(data, card)
    calibration = at_most((fitted, everything), min(CALIBRATION_PATCHES, len(everything) // 4))
    return calibration, (fitted, np.setdiff1d(everything, calibration[1]))


class _FittedPatchSet:
    """The middle of each patch at the model's scale, under the model's names for the classes."""

    def __init__(self, data: PatchSet, card: ModelCard) -> None:
        self._data = data
        self.name, self.labels, self.groups = data.name, data.labels, data.groups
        self.classes = [_model_class(name, card, data) for name in data.classes]
        self.patch_px, self.mpp = card.patch_px, card.mpp
        side = card.patch_px * card.mpp / data.mpp if data.mpp else data.patch_px
        if data.mpp and side > _LARGEST_STRETCH * data.patch_px:
            raise DataError(
                f"{data.name}: its patches are {data.patch_px * data.mpp:.0f} µm wide, but the "
                f"model sees {card.patch_px * card.mpp:.0f} µm. Extract larger patches."
            )
        self._margin = max(0, round((data.patch_px - side) / 2))

    def read(self, indices: NDArray[np.intp]) -> Patches:
        near, far = self._margin, self._data.patch_px - self._margin
        return resized(self._data.read(indices)[:, near:far, near:far], self.patch_px)


def _model_class(name: str, card: ModelCard, data: PatchSet) -> str:
    spellings = {each.casefold(): each for each in card.classes}
    match = name if name in card.classes else spellings.get(name.casefold())
    match = match or _counterparts(card, data).get(name)
    if match is None:
        raise DataError(
            f"{data.name}: the model has no class '{name}', so its accuracy cannot be checked. "
            f"Name the data's classes as the model does: {', '.join(card.classes)}."
        )
    return match


def _counterparts(card: ModelCard, data: PatchSet) -> dict[str, str]:
    """Classes that each play a role alone, and the other class where both sides have two."""
    pairs = {
        names[0]: card.roles[role][0]
        for role, names in guess_roles(data.classes).items()
        if len(names) == len(card.roles.get(role, [])) == 1
    }
    if len(data.classes) == len(card.classes) == 2 and len(pairs) == 1:
        (name,), (other,) = set(data.classes) - {*pairs}, set(card.classes) - {*pairs.values()}
        pairs[name] = other
    return pairs
