"""The one place that imports onnxruntime, whose telemetry is on unless told otherwise."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

__all__ = ["FATAL_ONLY", "onnxruntime"]

FATAL_ONLY = 4
"""The log level at which onnxruntime leaves reporting to its exceptions."""
