"""Compares variants of the starter's recipe by slide-wise validation on its training slides.

    python -m benchmarks.starter_selection KATHER [--jobs N] VARIANT...

A variant is a list of settings, such as "epochs=40 crop_px=null". It is meant for a GPU.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

from slidescout.models import PluginHost
from slidescout.patchsets.opening import open_patch_set
from slidescout.registry import Registry
from slidescout.training.settings import gather_settings
from slidescout_contracts.training import TrainingJob
from slidescout_plugins.classifiers.training.architectures import normalisation
from slidescout_plugins.classifiers.training.fitting import fit
from slidescout_plugins.classifiers.training.options import TrainingOptions
from slidescout_plugins.classifiers.training.splitting import split_patches

from .starter_robustness import changes_for

# Slide 06 is never validated on: it alone has glass.
FOLDS = [["slide01", "slide03"], ["slide02", "slide08"], ["slide04", "slide05"]]


@cache
def in_memory(kather):
    tiles = open_patch_set(kather)
    tiles.read = tiles.read(np.arange(len(tiles.labels))).__getitem__
    return tiles, changes_for(tiles)


@torch.no_grad()
def calls(network, patches):
    device = next(network.parameters()).device
    mean, std = torch.tensor(normalisation(network), device=device)
    images = ((torch.tensor(patches, device=device) / 255 - mean) / std).permute(0, 3, 1, 2)
    return torch.cat([network(each).argmax(dim=1) for each in images.split(64)]).cpu().numpy()


def validated(kather, variant, fold):
    """The true classes of the fold's patches, and the calls under each change."""
    tiles, changes = in_memory(kather)
    settings = gather_settings("crc-starter", {"validation": fold}, variant.split())
    options = TrainingOptions(**settings | {"validate_every": settings["epochs"]})
    with tempfile.TemporaryDirectory() as folder:
        host = PluginHost(Registry.installed())
        job = TrainingJob(tiles, Path(folder), "auto", 0, host, lambda line: None)
        learner, _ = fit(job, tiles, split_patches(tiles, options, 0), options, Path(folder, "c"))
    slides = [np.flatnonzero(tiles.groups == name) for name in fold]
    called = [
        np.concatenate([calls(learner.average.eval(), change(tiles.read(each))) for each in slides])
        for change in changes.values()
    ]
    return np.stack([tiles.labels[np.concatenate(slides)], *called])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kather", type=Path)
    parser.add_argument("variants", nargs="+")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    print("| variant | accuracy | mean recall | under each change, in points |")
    with ProcessPoolExecutor(arguments.jobs, get_context("spawn")) as pool:
        runs = {
            variant: [pool.submit(validated, arguments.kather, variant, fold) for fold in FOLDS]
            for variant in arguments.variants
        }
        for variant, folds in runs.items():
            truth, *called = np.hstack([fold.result() for fold in folds])
            plain, *changed = np.array(called) == truth
            recall = np.mean([plain[truth == label].mean() for label in np.unique(truth)])
            points = " ".join(f"{100 * (each.mean() - plain.mean()):+.1f}" for each in changed)
            print(f"| {variant} | {plain.mean():.1%} | {recall:.1%} | {points} |", flush=True)


if __name__ == "__main__":
    main()
