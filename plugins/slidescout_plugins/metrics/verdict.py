"""Slide verdicts against slide labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from slidescout_contracts import (
    TUMOUR,
    Case,
    ConfigError,
    Curve,
    Metric,
    Options,
    Plugin,
    Scalar,
    Scores,
    Table,
)

from .classification import accuracy, auc, bootstrap_interval, recall, roc_curve, specificity
from .counting import confusion_table

LABELS = ("normal", TUMOUR)
NOTE = "auc_low and auc_high bound a 95% bootstrap interval over slides."


class VerdictOptions(Options):
    """Accuracy, recall and AUC of the slides' verdicts, with the ROC curve."""

    result: str | None = None
    """The aggregator to score, if several give a `probability` and a `label`."""
    seed: int = Field(0, ge=0)
    """Seeds the bootstrap."""


@dataclass
class VerdictMetric(Metric):
    options: VerdictOptions

    def score(self, cases: Sequence[Case]) -> Scores:
        rows, left_out = [], {}
        for case in cases:
            if (verdict := self._verdict(case)) is None:
                left_out[case.name] = "no verdict"
            elif case.has_tumour is None:
                left_out[case.name] = "no label"
            else:
                truth = LABELS[case.has_tumour]
                rows.append((case.name, truth, verdict["label"], verdict["probability"]))
        if not rows:
            return Scores({}, left_out=left_out)

        _, truths, calls, scores = map(np.array, zip(*rows, strict=True))
        is_tumour, called = truths == TUMOUR, calls == TUMOUR
        rng = np.random.default_rng(self.options.seed)
        low, high = bootstrap_interval(auc, is_tumour, scores, rng)
        numbers: dict[str, Scalar] = {
            "accuracy": accuracy(is_tumour, called),
            "recall": recall(is_tumour, called),
            "specificity": specificity(is_tumour, called),
            "auc": auc(is_tumour, scores),
            "auc_low": low,
            "auc_high": high,
            "tumour_slides": int(is_tumour.sum()),
            "normal_slides": int((~is_tumour).sum()),
        }
        tables = {
            "slides": Table(["slide", "truth", "label", "probability"], rows),
            "matrix": confusion_table((row[1:3] for row in rows), LABELS, LABELS),
        }
        if len(set(truths)) < 2:
            note = f"Every labelled slide is {truths[0]}, so there is no AUC."
            return Scores(numbers, {}, tables, left_out, note)
        x, y = roc_curve(is_tumour, scores)
        roc = Curve("False positive rate", "Recall", x.tolist(), y.tolist(), diagonal=True)
        return Scores(numbers, {"roc": roc}, tables, left_out, NOTE)

    def _verdict(self, case: Case) -> Mapping[str, Any] | None:
        given = {
            name: values
            for name, values in case.results.items()
            if self.options.result in (None, name)
            and values.get("label") in LABELS
            and values.get("probability") is not None
        }
        if len(given) > 1:
            raise ConfigError(
                f"{case.name} has verdicts from {' and '.join(given)}. "
                "Choose one with --set metrics.verdict.result=NAME."
            )
        return next(iter(given.values()), None)


PLUGIN = Plugin("verdict", VerdictOptions, VerdictMetric)
