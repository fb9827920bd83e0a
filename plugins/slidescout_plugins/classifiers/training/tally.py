"""Loss, accuracy and recall, gathered batch by batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import Probabilities


class Tally:
    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._confusion = np.zeros((len(classes), len(classes)), int)
        self._loss = 0.0

    def add(self, labels: NDArray[np.intp], probabilities: Probabilities) -> None:
        np.add.at(self._confusion, (labels, probabilities.argmax(axis=1)), 1)
        given_to_truth = probabilities[np.arange(len(labels)), labels]
        self._loss -= float(np.log(given_to_truth.clip(min=1e-12)).sum())

    def scores(self) -> dict[str, Any]:
        """The loss is plain cross-entropy. The confusion matrix has a row for each true class."""
        counts, right = self._confusion.sum(axis=1), self._confusion.diagonal()
        recall = {
            name: float(hits / count)
            for name, hits, count in zip(self._classes, right, counts, strict=True)
            if count
        }
        return {
            "patches": int(counts.sum()),
            "loss": self._loss / int(counts.sum()),
            "accuracy": float(right.sum() / counts.sum()),
            "mean_recall": sum(recall.values()) / len(recall),
            "recall": recall,
            "confusion": self._confusion.tolist(),
        }
