"""All that a slidescout plugin imports.

The smaller hooks are in `reading`, `quality`, `training`, `fitting` and `importing`, and a
classifier may add `sharing`. A plugin's tests use `checks`.
"""

from pydantic import Field

from ._aggregating import Aggregator, Evidence, Figure, Layer, Outline, Result, Scalar, Setup, Table
from ._annotations import STROMA, TUMOUR, Annotations
from ._card import CARD_FILE, GRAPH_FILES, WEIGHTS_FILE, ModelCard, PrecisionCheck
from ._classifying import (
    Classifier,
    ClassifierLoader,
    Device,
    ModelRequest,
    Precision,
    Runtime,
    are_probabilities,
)
from ._errors import ConfigError, DataError, ModelError, PluginError, SlideError, SlidescoutError
from ._geometry import Raster, SlideGeometry
from ._hooks import ENTRY_POINT_GROUP, Hooks, hookimpl
from ._observations import Observations
from ._plugin import CONTRACT_VERSION, Host, Kind, Needs, Options, Plugin
from ._sampling import Proposal, Sampler, Script, ScriptedSampler
from ._scene import Scene
from ._scoring import Case, Curve, Metric, Scores
from ._units import Corners, Mask, Microns, Mpp, Patches, Pixels, Points, Probabilities

__all__ = [
    "CARD_FILE",
    "CONTRACT_VERSION",
    "ENTRY_POINT_GROUP",
    "GRAPH_FILES",
    "STROMA",
    "TUMOUR",
    "WEIGHTS_FILE",
    "Aggregator",
    "Annotations",
    "Case",
    "Classifier",
    "ClassifierLoader",
    "ConfigError",
    "Corners",
    "Curve",
    "DataError",
    "Device",
    "Evidence",
    "Field",
    "Figure",
    "Hooks",
    "Host",
    "Kind",
    "Layer",
    "Mask",
    "Metric",
    "Microns",
    "ModelCard",
    "ModelError",
    "ModelRequest",
    "Mpp",
    "Needs",
    "Observations",
    "Options",
    "Outline",
    "Patches",
    "Pixels",
    "Plugin",
    "PluginError",
    "Points",
    "Precision",
    "PrecisionCheck",
    "Probabilities",
    "Proposal",
    "Raster",
    "Result",
    "Runtime",
    "Sampler",
    "Scalar",
    "Scene",
    "Scores",
    "Script",
    "ScriptedSampler",
    "Setup",
    "SlideError",
    "SlideGeometry",
    "SlidescoutError",
    "Table",
    "are_probabilities",
    "hookimpl",
]
