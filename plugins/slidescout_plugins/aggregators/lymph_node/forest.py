"""The `forest` aggregator: the slide's verdict."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from slidescout_contracts import (
    Aggregator,
    ConfigError,
    Evidence,
    Figure,
    Needs,
    Options,
    Plugin,
    Result,
    Setup,
)
from slidescout_contracts.fitting import FEATURES, SETTINGS_COLUMN

from .measuring import FEATURE_NAMES
from .settings import only_in, settings_behind

if TYPE_CHECKING:
    from .stored_forest import StoredForest

FOREST = "forest"
TUMOUR_ABOVE = 0.5
_REFIT = "Fit a forest on the features.csv of a run like this one."


class ForestOptions(Options):
    """Give the slide a probability of tumour, and a label, from its heatmap's features."""

    path: Path | None = None
    """A folder that `fit` wrote. Without one there is no verdict."""


class ForestAggregator(Aggregator):
    def __init__(self, options: ForestOptions) -> None:
        self._forest = _forest_for_our_features(options.path) if options.path else None
        if self._forest:
            # Sparse sampling cannot rule out a small lesion.
            self.needs = Needs(results=(FEATURES,), every_tile=True)

    def prepare(self, setup: Setup) -> None:
        if self._forest:
            _require_same_settings(self._forest, settings_behind(setup))

    def aggregate(self, evidence: Evidence) -> Result:
        forest = self._forest
        if forest is None:
            return _no_verdict("No forest was named: make one with `slidescout fit`")
        measured = evidence.results[FEATURES].values
        if not measured:
            return _no_verdict("There is no tissue to judge")

        row = np.array([[measured[name] for name in forest.card.features]], np.float32)
        probability = float(forest.probabilities(row)[0])
        label = "tumour" if probability > TUMOUR_ABOVE else "normal"
        rule = f"Tumour if its probability is above {TUMOUR_ABOVE}"
        text, method = f"{probability:.2f}", "Random forest on heatmap features"
        return Result(
            {"probability": probability, "label": label, "digest": forest.digest},
            figures=[
                Figure("label", "Verdict", label, label, rule, lead=True),
                Figure("probability", "Probability of tumour", probability, text, method),
            ],
        )


def _forest_for_our_features(path: Path) -> StoredForest:
    from .stored_forest import StoredForest  # It loads onnxruntime.

    forest = StoredForest(path.expanduser())
    if forest.card.settings is None:
        raise ConfigError(
            f"{forest.path}: was fitted on tables with no '{SETTINGS_COLUMN}' column, so its "
            f"features are not known to be slidescout's. {_REFIT}"
        )
    if unknown := [name for name in forest.card.features if name not in FEATURE_NAMES]:
        raise ConfigError(f"{forest.path}: takes '{unknown[0]}', which no run measures. {_REFIT}")
    return forest


def _require_same_settings(forest: StoredForest, settings: str) -> None:
    fitted = forest.card.settings or ""
    if fitted != settings:
        raise ConfigError(
            f"{forest.path}: was fitted with {only_in(fitted, settings) or 'fewer settings'}, and "
            f"this run has {only_in(settings, fitted) or 'fewer'}. Run as it was fitted, or fit "
            "another forest."
        )


def _no_verdict(why: str) -> Result:
    return Result(
        {"probability": None, "label": None, "digest": None},
        figures=[Figure("label", "Verdict", None, "none", why)],
    )


PLUGIN = Plugin(FOREST, ForestOptions, ForestAggregator)
