"""The pipeline with a classifier that costs nothing, as it would be behind a very fast GPU."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from slidescout.config.run import load_config
from slidescout.engine.pipeline import Pipeline
from slidescout.registry import Registry
from slidescout_contracts import ModelRequest, Options, Plugin, Runtime, hookimpl

_CLASSES = ["tumor", "stroma", "other"]
_ANSWERS = np.eye(3, dtype=np.float32)


class FreeModel:
    """Calls a patch by one pixel. It is its own plugin and loader."""

    runtime = Runtime("cpu", "fp32", "free", batch_size=64)

    @hookimpl
    def register_classifiers(self):
        yield Plugin("free", Options, lambda _: self)

    def load(self, request: ModelRequest) -> FreeModel:
        self.card = request.card
        return self

    def predict(self, patches: np.ndarray) -> np.ndarray:
        return _ANSWERS[patches[:, 0, 0, 1] // 86]


def free_pipeline(size_px: int, mpp: float) -> Pipeline:
    """The default recipe, tile by tile."""
    registry = Registry.installed()
    registry.add(FreeModel(), "benchmark")
    roles = {"tumour": ["tumor"], "stroma": ["stroma"]}
    card = {"format": 1, "classes": _CLASSES, "patch_px": size_px, "mpp": mpp, "roles": roles}
    with TemporaryDirectory() as folder:
        Path(folder, "card.json").write_text(json.dumps(card))
        settings = {"model": folder, "classifier": {"name": "free"}, "sampler": {"name": "grid"}}
        return Pipeline(load_config(None, settings), registry)
