"""What the card of a trained model says."""

from collections.abc import Sequence

import numpy as np

from slidescout_contracts import STROMA, TUMOUR, ConfigError, DataError, ModelCard
from slidescout_contracts.training import PatchSet

from .batches import Indices
from .options import TrainingOptions
from .splitting import Split

NAMES_FOR_ROLES = {
    TUMOUR: {"tumour", "tumor", "tum", "cancer", "carcinoma", "metastasis", "metastases"},
    STROMA: {"stroma", "str"},
}


def draft_card(patches: PatchSet, split: Split, options: TrainingOptions) -> ModelCard:
    """All that is known before training, so that a mistake in it costs no time."""
    if patches.mpp is None:
        raise DataError(f"{patches.name}: does not record its scale. Give it in µm/px with --mpp.")
    roles = guess_roles(patches.classes) if options.roles is None else options.roles
    named = [("roles", name) for names in roles.values() for name in names or [""]]
    named += [("glass_class", options.glass_class)] if options.glass_class else []
    for setting, name in named:
        if name not in patches.classes:
            raise ConfigError(
                f"'{setting}' names '{name}', which is no class of {patches.name}. "
                f"Choose from: {', '.join(patches.classes)}."
            )
    return ModelCard(
        format=1,
        classes=list(patches.classes),
        patch_px=patches.patch_px,
        mpp=patches.mpp,
        roles=roles,
        description=options.description,
        intended_tissue=options.intended_tissue,
        data=options.data or f"{patches.name}: {len(patches.labels):,} patches.",
        split=_split_in_words(patches, split),
        limits=[*options.limits, *_limits(patches, split)],
    )


def guess_roles(classes: Sequence[str]) -> dict[str, list[str]]:
    """Only whole names count, after any numbering: `01_TUMOR` is tumour and `non-tumour` is not."""
    roles = {
        role: [each for each in classes if each.lower().lstrip("0123456789_-. ") in names]
        for role, names in NAMES_FOR_ROLES.items()
    }
    return {role: members for role, members in roles.items() if members}


def _split_in_words(patches: PatchSet, split: Split) -> str:
    def part(indices: Indices) -> str:
        # Counts, never names: cards are shared, and a slide's name can identify a patient.
        if patches.groups is None:
            return f"{len(indices):,} patches"
        groups = patches.groups[indices]
        named = groups[groups != ""]
        count = len(np.unique(named))
        origin = "1 patient or slide" if count == 1 else f"{count} patients or slides"
        words = f"{len(named):,} patches of {origin}"
        unnamed = len(groups) - len(named)
        return f"{words} and {unnamed:,} of unknown origin" if unnamed else words

    others = "other patients or slides" if split.by_group else "drawn patch by patch"
    words = (
        f"Training and int8 calibration: {part(split.training)}. "
        f"Validation and precision checks ({others}): {part(split.validation)}."
    )
    if len(split.held_out):
        words += f" Held out, and only scored: {part(split.held_out)}."
    return words


def _limits(patches: PatchSet, split: Split) -> list[str]:
    limits = []
    if not split.by_group:
        cause = (
            "The data does not say which patient or slide a patch is from"
            if patches.groups is None
            else "Validation patches come from the training slides"
        )
        limits.append(f"{cause}, so the validation scores may be optimistic.")
    elif patches.groups is not None and (unnamed := np.count_nonzero(patches.groups == "")):
        limits.append(
            f"The data does not say which patient or slide {unnamed:,} of its patches are from, "
            "so the scores may be optimistic."
        )
    validated = set(patches.labels[split.validation].tolist())
    if unseen := [name for label, name in enumerate(patches.classes) if label not in validated]:
        limits.append(f"There were no validation patches of: {', '.join(unseen)}.")
    return limits
