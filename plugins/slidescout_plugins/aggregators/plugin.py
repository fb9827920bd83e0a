"""Registers the built-in aggregators, and the trainer of the ratio's network."""

from slidescout_contracts import Aggregator, Plugin, hookimpl
from slidescout_contracts.training import Trainer

from . import class_map, heatmap, roi, rounds
from .tsr import aggregator as tsr
from .tsr import network_trainer


@hookimpl
def register_aggregators() -> list[Plugin[Aggregator]]:
    return [class_map.PLUGIN, heatmap.PLUGIN, roi.PLUGIN, rounds.PLUGIN, tsr.PLUGIN]


@hookimpl
def register_trainers() -> list[Plugin[Trainer]]:
    return [network_trainer.PLUGIN]
