"""Accuracy on Kather's held-out slides after a short training. No setting was tuned.

    python -m benchmarks.architecture_accuracy KATHER NAME...

It also prints how long training waited for data.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from slidescout.models import PluginHost
from slidescout.patchsets.opening import open_patch_set
from slidescout.registry import Registry
from slidescout_contracts import Mpp
from slidescout_contracts.training import TrainingJob
from slidescout_plugins.classifiers.export.samples import at_most
from slidescout_plugins.classifiers.training.architectures import build_network, normalisation
from slidescout_plugins.classifiers.training.batches import in_batches
from slidescout_plugins.classifiers.training.fitting import fit
from slidescout_plugins.classifiers.training.options import TrainingOptions
from slidescout_plugins.classifiers.training.resizing import ResizedPatchSet
from slidescout_plugins.classifiers.training.splitting import split_patches

from .starter_robustness import HELD_OUT

PATCH_PX = 96
SHARED = {"held_out": HELD_OUT, "split_by": "patch", "validation_share": 0.02, "keep": "last"}
SHARED |= {"epochs": 6, "validate_every": 6, "crop_px": (64, 64)}
SETTINGS = {
    "googlenet": {"learning_rate": 1e-3},
    "mobilenet": {"pretrained": True, "learning_rate": 2e-3},
    "resnet18": {"pretrained": True},
    "vgg16": {"pretrained": True},
}
PATCHES_FOR_FROZEN_TRUNK = 1200


def fine_tuned(host, patches, split, options):
    with tempfile.TemporaryDirectory() as folder:
        job = TrainingJob(patches, Path(folder), "auto", 0, host, print)
        learner, progress = fit(job, patches, split, options, Path(folder, "checkpoint"))
    epochs = [each["training"] for each in progress.history]
    waited = sum(each["waited_seconds"] for each in epochs) / sum(
        each["seconds"] for each in epochs
    )
    print(f"Waited for data {waited:.2%} of the time.")
    return learner.score(split.held_out)["accuracy"]


@torch.no_grad()
def frozen_trunk(host, patches, split, options):
    """Logistic regression on the mean of VGG's last feature map, which is computed once."""
    network = build_network(host, options.arch, len(patches.classes), PATCH_PX, pretrained=True)
    mean, std = torch.tensor(normalisation(network))
    trunk = network.features.to(memory_format=torch.channels_last)

    def features(indices):
        images = (torch.tensor(patches.read(each)) / 255 for each in in_batches(indices, 16))
        maps = (trunk(((each - mean) / std).permute(0, 3, 1, 2)) for each in images)
        return np.concatenate([each.mean(dim=(2, 3)) for each in maps])

    _, training = at_most((patches, split.training), PATCHES_FOR_FROZEN_TRUNK)
    head = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    head.fit(features(training), patches.labels[training])
    return head.score(features(split.held_out), patches.labels[split.held_out])


def main(kather, *names):
    host = PluginHost(Registry.installed())
    patches = ResizedPatchSet(open_patch_set(kather, Mpp(0.495)), PATCH_PX)
    for name in names or SETTINGS:
        options = TrainingOptions(arch=name, **SHARED, **SETTINGS[name])
        method = frozen_trunk if name == "vgg16" else fine_tuned
        accuracy = method(host, patches, split_patches(patches, options, 0), options)
        print(f"{name}: {accuracy:.1%} on the held-out slides", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
