"""Registers the patch trainer and the built-in architectures, without importing torch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import create_model

from slidescout_contracts import Options, Plugin, hookimpl
from slidescout_contracts.training import Architecture, Trainer

from ..runtimes.extras import require_torch
from .options import TrainingOptions

ARCHITECTURES = {
    "alexnet": "AlexNet.",
    "densenet": "DenseNet-161.",
    "googlenet": "GoogLeNet, trained with its two auxiliary heads.",
    "inception_v3": "Inception v3, without its auxiliary head.",
    "mobilenet": "MobileNet v2.",
    "resnet18": "ResNet-18.",
    "resnet18-trimmed": "ResNet-18 without its last stage: a quarter of the size.",
    "resnet50": "ResNet-50.",
    "vgg16": "VGG16.",
    "vgg19": "VGG19.",
}


@dataclass(frozen=True)
class _BuiltIn:
    name: str

    def create(self, options: Options) -> Architecture:
        return self

    def build(self, classes: int, patch_px: int, pretrained: bool) -> Any:
        from .networks import BUILDERS

        return BUILDERS[self.name](classes, patch_px, pretrained)


def _patch_trainer(options: TrainingOptions) -> Trainer:
    require_torch("Training")
    from .trainer import PatchTrainer

    return PatchTrainer(options)


@hookimpl
def register_trainers() -> Iterator[Plugin[Trainer]]:
    yield Plugin("patches", TrainingOptions, _patch_trainer)


@hookimpl
def register_architectures() -> Iterator[Plugin[Architecture]]:
    for name, summary in ARCHITECTURES.items():
        options = create_model(name, __base__=Options, __doc__=summary)
        yield Plugin(name, options, _BuiltIn(name).create)
