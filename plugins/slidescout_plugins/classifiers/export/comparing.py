"""Measures how closely a cheaper graph follows fp32."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Classifier, ModelCard, PrecisionCheck

from .samples import Sample, batches

# Below this, reading a patch takes about as long as classifying it, and timings are mostly noise.
_NEGLIGIBLE_S = 0.001


@dataclass(frozen=True)
class Trial:
    """A graph's class for each validation patch, and the CPU time that a patch took."""

    called: NDArray[np.intp]
    seconds: float

    def is_slower_than(self, other: Trial) -> bool:
        return self.seconds > max(1.1 * other.seconds, _NEGLIGIBLE_S)


def try_out(classifier: Classifier, sample: Sample) -> Trial:
    called, seconds = [], 0.0
    for batch in batches(sample, classifier.runtime.batch_size):
        start = time.process_time()
        called.append(classifier.predict(batch).argmax(axis=1))
        seconds += time.process_time() - start
    return Trial(np.concatenate(called), seconds / len(sample[1]))


def compare(
    card: ModelCard, truth: NDArray[np.intp], fp32: NDArray[np.intp], other: NDArray[np.intp]
) -> PrecisionCheck:
    """All three arrays index the card's classes."""

    def recall_change(names: Sequence[str]) -> float | None:
        members = [card.classes.index(name) for name in names]
        plays = np.isin(truth, members)
        if not plays.any():
            return None
        return float(np.isin(other[plays], members).mean() - np.isin(fp32[plays], members).mean())

    changes = {role: recall_change(names) for role, names in card.roles.items()}
    return PrecisionCheck(
        patches=len(truth),
        agreement=float(np.mean(other == fp32)),
        accuracy_change=float(np.mean(other == truth) - np.mean(fp32 == truth)),
        recall_change={role: change for role, change in changes.items() if change is not None},
    )
