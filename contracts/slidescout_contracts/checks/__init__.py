"""Conformance checks, for a plugin's own tests: `def test_it(): check_sampler(PLUGIN)`.

Each runs the plugin on synthetic input, and raises `PluginError` at the first broken promise.
"""

from ._aggregators import check_aggregator
from ._classifiers import check_classifier
from ._metrics import check_metric
from ._samplers import check_sampler

__all__ = ["check_aggregator", "check_classifier", "check_metric", "check_sampler"]
