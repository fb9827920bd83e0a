"""CPU seconds to measure the features of synthetic 2,000 x 2,000 heatmaps."""

import time
from statistics import median

import numpy as np
import typer
from numpy.typing import NDArray
from scipy import ndimage

from slidescout_contracts import Microns
from slidescout_plugins.aggregators.lymph_node.measuring import heatmap_features

SIDE = 2000


def main(repeats: int = 5) -> None:
    print("| heatmap | regions | seconds |\n|---|---|---|")
    for name, tumour in _probabilities(np.random.default_rng(0)).items():
        signed = np.where(tumour > 0.5, tumour, tumour - 1).astype(np.float32)
        seconds = []
        for _ in range(repeats):
            started = time.process_time()
            features = heatmap_features(signed, Microns(8))
            seconds.append(time.process_time() - started)
        print(f"| {name} | {features['tumour_regions']:,.0f} | {median(seconds):.2f} |")


def _probabilities(rng: np.random.Generator) -> dict[str, NDArray[np.float64]]:
    noise = rng.random((SIDE, SIDE))
    smooth = ndimage.gaussian_filter(noise - 0.5, 20)
    return {
        "smooth lesions": 0.5 + 0.5 * np.tanh(smooth / smooth.std() - 1),
        "specks": noise**4,
        "noise, half tumour": noise,
        "all tumour": 1 - noise / 4,
    }


if __name__ == "__main__":
    typer.run(main)
