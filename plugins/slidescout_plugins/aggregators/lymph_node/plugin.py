"""Registers the lymph-node aggregators and the forest's trainer, without importing scikit-learn."""

from pydantic import Field

from slidescout_contracts import Aggregator, Options, Plugin, hookimpl
from slidescout_contracts.training import Trainer

from . import features, forest, lesions, signed_heatmap


class ForestTrainingOptions(Options):
    """Fit a random forest on slide features, and cross-validate it."""

    trees: int = Field(300, ge=1, le=10_000)
    """How many trees vote."""
    folds: int = Field(5, ge=2, le=100)
    """The folds of the cross-validation. A class with fewer patients than this gets fewer."""


def _forest_trainer(options: ForestTrainingOptions) -> Trainer:
    from .trainer import ForestTrainer

    return ForestTrainer(options.trees, options.folds)


@hookimpl
def register_aggregators() -> list[Plugin[Aggregator]]:
    return [features.PLUGIN, forest.PLUGIN, lesions.PLUGIN, signed_heatmap.PLUGIN]


@hookimpl
def register_trainers() -> list[Plugin[Trainer]]:
    return [Plugin(forest.FOREST, ForestTrainingOptions, _forest_trainer)]
