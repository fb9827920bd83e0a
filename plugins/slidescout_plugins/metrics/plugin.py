"""Registers the built-in metrics."""

from slidescout_contracts import Metric, Plugin, hookimpl

from . import confusion, froc, roi, tsr, verdict


@hookimpl
def register_metrics() -> list[Plugin[Metric]]:
    return [confusion.PLUGIN, froc.PLUGIN, roi.PLUGIN, tsr.PLUGIN, verdict.PLUGIN]
