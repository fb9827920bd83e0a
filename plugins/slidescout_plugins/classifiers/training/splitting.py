"""Divides patches into training, validation and held-out, by patient or slide."""

from dataclasses import dataclass

import numpy as np

from slidescout_contracts import ConfigError, DataError, Mask
from slidescout_contracts.training import PatchSet

from .batches import Indices
from .options import TrainingOptions

DRAWS = 200


@dataclass(frozen=True)
class Split:
    training: Indices
    validation: Indices
    held_out: Indices
    by_group: bool
    """Whether the patients or slides that the data names each lie on one side."""


def split_patches(patches: PatchSet, options: TrainingOptions, seed: int) -> Split:
    if len(patches.classes) < 2:
        raise DataError(f"{patches.name}: has one class, '{patches.classes[0]}'. Add another.")
    if both := sorted(set(options.validation) & set(options.held_out)):
        raise ConfigError(f"'{both[0]}' is in both 'validation' and 'held_out'. Choose one.")
    random = np.random.default_rng(seed)
    held_out = _members(patches, options.held_out, "held_out")
    validation: Mask | None = None
    if options.validation:
        validation = _members(patches, options.validation, "validation")
    elif options.split_by == "group" and patches.groups is not None:
        validation = _draw_groups(patches, ~held_out, options.validation_share, random)
        if validation is not None:
            validation |= _draw_patches(
                patches, patches.groups == "", options.validation_share, random
            )
    by_group = validation is not None
    if validation is None:
        validation = _draw_patches(patches, ~held_out, options.validation_share, random)
    training = ~held_out & ~validation
    for label, name in enumerate(patches.classes):
        if label not in patches.labels[training]:
            raise DataError(
                f"{patches.name}: class '{name}' has no patch to train on. "
                "Add some, or set aside other slides."
            )
    if not validation.any():
        raise DataError(f"{patches.name}: too few patches to validate on any. Add more.")
    return Split(
        np.flatnonzero(training), np.flatnonzero(validation), np.flatnonzero(held_out), by_group
    )


def _members(patches: PatchSet, names: list[str], setting: str) -> Mask:
    groups = patches.groups
    known = [] if groups is None else np.setdiff1d(groups, [""]).tolist()
    if unknown := sorted(set(names) - set(known)):
        remedy = f"Choose from: {', '.join(known[:20])}." if known else "The data names none."
        raise DataError(
            f"{patches.name}: '{setting}' names '{unknown[0]}', which is not one of its patients "
            f"or slides. {remedy}"
        )
    return np.zeros(len(patches.labels), bool) if groups is None else np.isin(groups, names)


def _draw_groups(
    patches: PatchSet, usable: Mask, share: float, random: np.random.Generator
) -> Mask | None:
    """Of many draws of whole groups, the one that comes nearest to that share of every class."""
    assert patches.groups is not None
    unnamed = patches.groups == ""
    usable = usable & ~unnamed
    names, group = np.unique(patches.groups[usable], return_inverse=True)
    if len(names) < 2:
        return None
    trained_anyway = np.isin(np.arange(len(patches.classes)), patches.labels[unnamed])
    counts = np.zeros((len(names), len(patches.classes)))
    np.add.at(counts, (group, patches.labels[usable]), 1)
    best, least = None, np.inf
    for _ in range(DRAWS):
        drawn = random.permutation(len(names))[: max(1, round(share * len(names)))]
        shares = counts[drawn].sum(axis=0) / counts.sum(axis=0).clip(min=1)
        # A class that is not validated is a flaw, but one that is not trained is ruin.
        error = np.abs(shares - share).mean() + (shares == 0).sum()
        if error < least and ((shares < 1) | trained_anyway).all():
            best, least = drawn, error
    if best is None:
        raise DataError(
            f"{patches.name}: no patient or slide can be set aside without taking a whole class "
            "from training. Add slides, or accept optimistic scores with --set split_by=patch."
        )
    return np.isin(patches.groups, names[best])


def _draw_patches(
    patches: PatchSet, usable: Mask, share: float, random: np.random.Generator
) -> Mask:
    drawn = np.zeros(len(usable), bool)
    for label in range(len(patches.classes)):
        members = random.permutation(np.flatnonzero(usable & (patches.labels == label)))
        drawn[members[: min(len(members) - 1, max(1, round(share * len(members))))]] = True
    return drawn
