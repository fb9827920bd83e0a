"""The `features` aggregator: one row of numbers for each slide."""

from slidescout_contracts import (
    Aggregator,
    Evidence,
    Figure,
    Microns,
    Needs,
    Options,
    Plugin,
    Result,
    Scalar,
    Setup,
    Table,
)
from slidescout_contracts.fitting import FEATURES, SETTINGS_COLUMN

from .measuring import FEATURE_NAMES, heatmap_features
from .settings import settings_behind
from .signed_heatmap import SIGNED_HEATMAP, signed_heatmap_of

_COLUMNS = ("slide", *FEATURE_NAMES, SETTINGS_COLUMN)


class FeatureOptions(Options):
    """Measure 51 features of the signed heatmap, for `fit` and the forest."""


class FeatureAggregator(Aggregator):
    needs = Needs(results=(SIGNED_HEATMAP,))

    def __init__(self, options: FeatureOptions) -> None:
        self._settings = ""

    def prepare(self, setup: Setup) -> None:
        self._settings = settings_behind(setup)

    def aggregate(self, evidence: Evidence) -> Result:
        heatmap = signed_heatmap_of(evidence)
        # A row of zeros would pass for a normal slide.
        if not heatmap.values.any():
            return Result({}, tables={FEATURES: Table(_COLUMNS, [], cohort=True)})
        cell = Microns(heatmap.cell * evidence.scene.geometry.mpp)
        features = heatmap_features(heatmap.values, cell)
        percent = features["tumour_percent"]
        row: list[Scalar] = [evidence.name, *features.values(), self._settings]
        return Result(
            {**features, SETTINGS_COLUMN: self._settings},
            figures=[Figure("tumour_percent", "Tissue called tumour", percent, f"{percent:.2f}%")],
            tables={FEATURES: Table(_COLUMNS, [row], cohort=True)},
        )


PLUGIN = Plugin(FEATURES, FeatureOptions, FeatureAggregator)
