"""A tiny architecture plugin and tiny synthetic patch sets, for tests of training."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from slidescout.models import PluginHost
from slidescout.registry import Registry
from slidescout_contracts import Options, Plugin, hookimpl
from slidescout_contracts.training import TrainingJob

COLOURS = {"STR": (230, 140, 170), "TUM": (110, 50, 150), "glass": (240, 240, 240)}


@dataclass
class MemoryPatchSet:
    classes: list
    labels: np.ndarray
    groups: np.ndarray | None
    pixels: np.ndarray
    mpp: float | None = 0.5
    name: str = "synthetic"

    @property
    def patch_px(self):
        return self.pixels.shape[1]

    def read(self, indices):
        return self.pixels[indices]

    def save_as_class_folders(self, folder):
        for index, (label, patch) in enumerate(zip(self.labels, self.pixels, strict=True)):
            group = "tile" if self.groups is None else self.groups[index]
            (folder / self.classes[label]).mkdir(parents=True, exist_ok=True)
            Image.fromarray(patch).save(folder / self.classes[label] / f"{group}_{index}.png")
        return folder


def coloured_patches(slides=5, each=4, side=32):
    """Noisy patches of three colours: `each` of every class on every slide."""
    labels = np.tile(np.repeat(np.arange(3), each), slides)
    groups = np.repeat([f"slide{number}" for number in range(slides)], 3 * each)
    noise = np.random.default_rng(0).normal(0, 8, (len(labels), side, side, 3))
    pixels = np.array(list(COLOURS.values()))[labels, None, None] + noise
    return MemoryPatchSet(list(COLOURS), labels, groups, pixels.clip(0, 255).astype(np.uint8))


class TinyArchitecture:
    @hookimpl
    def register_architectures(self):
        yield Plugin("tiny", Options, lambda options: self)

    def build(self, classes, patch_px, pretrained):
        from torch import nn

        stem = [nn.Conv2d(3, 8, 3, stride=2), nn.BatchNorm2d(8), nn.ReLU()]
        head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(0.1), nn.Linear(8, classes)]
        return nn.Sequential(*stem, *head)


def host_with_tiny():
    registry = Registry.installed()
    registry.add(TinyArchitecture(), source="tiny")
    return PluginHost(registry, "cpu", "fp32")


def training_job(patches, out, tell=lambda line: None, device="cpu"):
    return TrainingJob(patches, out, device, 0, host_with_tiny(), tell)
