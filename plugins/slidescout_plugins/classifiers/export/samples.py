"""The real patches that graphs are calibrated and checked on."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Patches
from slidescout_contracts.training import PatchSet

type Sample = tuple[PatchSet, NDArray[np.intp]]


def at_most(sample: Sample, count: int) -> Sample:
    """A seeded choice that takes the classes in turn, so that a rare one is never left out."""
    patch_set, indices = sample
    shuffled = np.random.default_rng(0).permutation(np.asarray(indices, np.intp))
    labels = patch_set.labels[shuffled]
    turn = np.empty(len(labels), np.intp)
    for label in np.unique(labels):
        turn[labels == label] = np.arange(np.count_nonzero(labels == label))
    return patch_set, np.sort(shuffled[np.argsort(turn, kind="stable")[:count]])


def batches(sample: Sample, size: int) -> Iterator[Patches]:
    patch_set, indices = sample
    for start in range(0, len(indices), size):
        yield patch_set.read(indices[start : start + size])


def probe_patches(sample: Sample | None, patch_px: int, count: int = 5) -> Patches:
    """A few patches to compare two runtimes on: real ones, or else noise in the colours of H&E."""
    if sample is not None and len(sample[1]):
        return next(batches(at_most(sample, count), count))
    random = np.random.default_rng(0)
    colours = random.uniform((120, 60, 130), (240, 200, 230), (count, 1, 1, 3))
    noise = random.normal(0, 25, (count, patch_px, patch_px, 3))
    return np.clip(colours + noise, 0, 255).astype(np.uint8)
