"""The `forest` trainer: from labelled features to a stored forest and its scores."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

from slidescout_contracts.fitting import FEATURES, SCORES_FILE, FeatureSet, LabelledSlides
from slidescout_contracts.system import written_whole
from slidescout_contracts.training import TrainingJob

from ...metrics.classification import accuracy, auc, bootstrap_interval, recall
from .forest import TUMOUR_ABOVE
from .stored_forest import FOREST_FILE, ForestCard, StoredForest, save_forest

_SPOKEN = {"auc": "AUC", "accuracy": "accuracy", "recall": "recall"}
_IMPORTANCES_SHOWN = 5


@dataclass(frozen=True)
class ForestTrainer:
    trees: int
    folds: int
    learns_from: str = FEATURES

    def train(self, job: TrainingJob) -> None:
        data: FeatureSet = job.data
        rng = np.random.default_rng(job.seed)
        forest = RandomForestClassifier(self.trees, random_state=job.seed)
        validation = self._cross_validate(forest, data.training, job.seed, rng)
        forest.fit(data.training.values, data.training.has_tumour.astype(np.int64))
        importances = zip(data.features, forest.feature_importances_.tolist(), strict=True)
        card = ForestCard(format=1, features=list(data.features), settings=data.settings)

        with written_whole(job.out) as folder:
            folder.mkdir()
            save_forest(forest, card, folder / FOREST_FILE)
            tested = {}
            if data.test:
                stored = StoredForest(folder)
                tested = _scores(data.test, stored.probabilities(data.test.values), rng)
            report = {
                "format": 1,
                **tested,
                "cross_validation": validation,
                "importances": dict(sorted(importances, key=lambda each: -each[1])),
                "settings": data.settings,
                "trees": self.trees,
                "seed": job.seed,
                "scikit_learn": version("scikit-learn"),
            }
            (folder / SCORES_FILE).write_text(json.dumps(report, indent=2) + "\n", "utf-8")
        for line in _closing_lines(report):
            job.tell(line)

    def _cross_validate(
        self, forest: Any, slides: LabelledSlides, seed: int, rng: np.random.Generator
    ) -> dict[str, Any]:
        """Score each slide by a forest that saw nothing of its patient."""
        truth = slides.has_tumour
        count = min(self.folds, len(set(slides.groups[truth])), len(set(slides.groups[~truth])))
        folds = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        both = cross_val_predict(
            forest, slides.values, truth, groups=slides.groups, cv=folds, method="predict_proba"
        )
        return {"folds": count, **_scores(slides, both[:, 1], rng)}


def _scores(
    slides: LabelledSlides, probabilities: NDArray[np.float64], rng: np.random.Generator
) -> dict[str, Any]:
    truth, calls = slides.has_tumour, probabilities > TUMOUR_ABOVE
    scores: dict[str, Any] = {}
    for score, values in ((auc, probabilities), (accuracy, calls), (recall, calls)):
        name, value = score.__name__, score(truth, values)
        low, high = bootstrap_interval(score, truth, values, rng)
        for key, number in {name: value, f"{name}_low": low, f"{name}_high": high}.items():
            scores[key] = None if math.isnan(number) else number
    return scores | {
        "slides": len(truth),
        "tumour_slides": int(truth.sum()),
        "probabilities": dict(zip(slides.names, probabilities.tolist(), strict=True)),
    }


def _closing_lines(report: dict[str, Any]) -> Iterator[str]:
    validation = report["cross_validation"]
    yield _in_words(f"{validation['folds']}-fold cross-validation", validation)
    if "slides" in report:
        yield _in_words("Test", report)
    leading = list(report["importances"].items())[:_IMPORTANCES_SHOWN]
    yield f"Most important: {', '.join(f'{name} {share:.2f}' for name, share in leading)}."


def _in_words(part: str, scores: dict[str, Any]) -> str:
    texts = [
        f"{spoken} needs slides of both classes"
        if scores[name] is None
        else f"{spoken} {scores[name]:.3f} ({scores[f'{name}_low']:.3f} to "
        f"{scores[f'{name}_high']:.3f})"
        for name, spoken in _SPOKEN.items()
    ]
    counts = f"{scores['slides']} slides, {scores['tumour_slides']} with tumour"
    return f"{part} ({counts}), with 95% intervals:\n  {', '.join(texts)}"
