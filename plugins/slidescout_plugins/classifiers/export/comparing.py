"""Measures how closely a cheaper graph follows fp32."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Classifier, ModelCard, PrecisionCheck, Probabilities

from .samples import Sample, batches


def predict_all(classifier: Classifier, sample: Sample) -> Probabilities:
    size = classifier.runtime.batch_size
    return np.concatenate([classifier.predict(batch) for batch in batches(sample, size)])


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
