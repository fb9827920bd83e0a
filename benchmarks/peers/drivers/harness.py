"""What both drivers share. They run in the peers' environments, where there is no slidescout.

    python DRIVER search|run SLIDE MODEL OUT [--patches N] [--settings JSON]

`search` leaves the fastest settings in `OUT/found.json`. `run` leaves its rate there, and its
corners and probabilities in `OUT/predictions.npz`.
"""

import argparse
import json
import math
import multiprocessing
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch
import torchvision
from safetensors.torch import load_file

CORES = torch.get_num_threads()
CHOICES = {
    "workers": [1, 0, CORES, max(1, CORES // 2)],
    "batch": [8, 2, 4, 16, 32],
    "threads": [CORES, max(1, CORES // 2)],
}
"""The search starts from the first of each."""

_TRIAL_SECONDS = 2.0
_WARM_UP_PATCHES = 32


class Stopwatch(torch.utils.data.DataLoader):
    """Stands in for torch's loader. It gives the slide's middle patches, and times them."""

    most_patches, most_seconds = math.inf, math.inf
    rate, tissue_patches = 0.0, 0

    def __init__(self, dataset, **options):
        Stopwatch.tissue_patches = len(dataset)
        count = min(len(dataset), self.most_patches)
        first = (len(dataset) - count) // 2
        super().__init__(dataset, sampler=range(first, first + count), **options)

    def __iter__(self):
        # TorchScript optimises during its first calls, and workers take a moment to start.
        warm_up = max(3, _WARM_UP_PATCHES // self.batch_size)
        for done, batch in enumerate(super().__iter__()):
            if done == warm_up:
                start = time.perf_counter()
            elif done > warm_up:
                spent = time.perf_counter() - start
                Stopwatch.rate = (done - warm_up) * self.batch_size / spent
                if spent > self.most_seconds:
                    return
            yield batch


def load_network(model, card):
    network = torchvision.models.resnet18(num_classes=len(card["classes"]))
    network.load_state_dict(load_file(model / "model.safetensors"))
    return network.eval()


def search(peer, choices):
    """Tries each value of one setting after another, and keeps whatever is faster."""
    Stopwatch.most_seconds = _TRIAL_SECONDS
    rates = {}

    def rate(settings):
        key = json.dumps(settings)
        if key not in rates:
            torch.set_num_threads(settings["threads"])
            peer.try_out(settings)
            rates[key] = Stopwatch.rate
            print(f"{key}: {Stopwatch.rate:.1f}/s", flush=True)
        return rates[key]

    best = {name: values[0] for name, values in choices.items()}
    for name, values in choices.items():
        best = max((best | {name: value} for value in values), key=rate)
    return best


def run(peer, settings, out):
    torch.set_num_threads(settings["threads"])
    xy, probabilities = peer.run(settings)
    np.savez(out / "predictions.npz", xy=xy, probabilities=probabilities)
    return {
        "rate": Stopwatch.rate,
        "tissue_patches": Stopwatch.tissue_patches,
        "version": f"{peer.name} {version(peer.name)}",
        "runtime": f"torch {torch.__version__}",
    }


def main(peer_class):
    parser = argparse.ArgumentParser()
    parser.add_argument("job", choices=["search", "run"])
    for name in ("slide", "model", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--patches", type=int, default=math.inf)
    parser.add_argument("--settings", type=json.loads)
    given = parser.parse_args()

    multiprocessing.set_start_method("fork")  # The cheapest, and the default up to Python 3.13.
    torch.utils.data.DataLoader, Stopwatch.most_patches = Stopwatch, given.patches
    card = json.loads((given.model / "card.json").read_bytes())
    peer = peer_class(given.slide, given.model, card, given.out)
    if given.job == "search":
        found = search(peer, peer.choices | CHOICES)
    else:
        found = run(peer, given.settings, given.out)
    (given.out / "found.json").write_text(json.dumps(found))
