"""The one place that imports onnxruntime, whose telemetry is on unless told otherwise."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

__all__ = ["onnxruntime"]
