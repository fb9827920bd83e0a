"""Finds a model folder by name, and loads it through a classifier plugin."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slidescout_contracts import (
    CARD_FILE,
    ClassifierLoader,
    Device,
    Kind,
    ModelCard,
    ModelError,
    ModelRequest,
    Precision,
)
from slidescout_contracts.hosting.blame import blamed_on
from slidescout_contracts.hosting.guards import GuardedClassifier

from . import hub
from .registry import Registry

SHIPPED = Path(__file__).parent / "shipped_models"


def locate(name: str) -> Path:
    """Where a path, a shipped model or `hf:owner/repo` is on this machine, if it exists."""
    if name.startswith(hub.PREFIX):
        return hub.download(name)
    return _shipped().get(name, Path(name).expanduser())


def model_folder(name: str) -> Path:
    folder = locate(str(name))
    if not folder.exists():
        raise ModelError(
            f"{name}: no such model folder. Name a folder that holds model.onnx and card.json, "
            f"or one of: {', '.join([*_shipped(), 'hf:owner/repo'])}."
        )
    if not (folder / CARD_FILE).is_file():
        raise ModelError(
            f"{name}: is not a model folder, which holds {CARD_FILE}. "
            "Make one from it with `slidescout import-model`."
        )
    return folder


def _shipped() -> dict[str, Path]:
    return {folder.name: folder for folder in SHIPPED.glob("*")}


@dataclass(frozen=True)
class PluginHost:
    """The contracts' `Host`."""

    registry: Registry
    device: Device = "auto"
    precision: Precision = "auto"

    def load_model(
        self, name: str, classifier: str = "onnx", options: Mapping[str, Any] | None = None
    ) -> GuardedClassifier:
        loader: ClassifierLoader = self.create("classifier", classifier, options)
        folder = model_folder(name)
        request = ModelRequest(folder, ModelCard.read(folder), self.device, self.precision, self)
        with blamed_on(f"classifier '{classifier}'"):
            return GuardedClassifier(classifier, loader.load(request))

    def names(self, kind: Kind) -> list[str]:
        return self.registry.names(kind)

    def create(self, kind: Kind, name: str, options: Mapping[str, Any] | None = None) -> Any:
        return self.registry.create(kind, name, options)
