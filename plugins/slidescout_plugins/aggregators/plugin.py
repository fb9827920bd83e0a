"""Registers the built-in aggregators."""

from slidescout_contracts import Aggregator, Plugin, hookimpl

from . import class_map, heatmap, roi
from .tsr import aggregator as tsr


@hookimpl
def register_aggregators() -> list[Plugin[Aggregator]]:
    return [class_map.PLUGIN, heatmap.PLUGIN, roi.PLUGIN, tsr.PLUGIN]
