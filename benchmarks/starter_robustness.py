"""A model's accuracy on Kather's held-out slides, as they are and as other laboratories might
give them. None of the changes shares code with the training augmentation.

    python -m benchmarks.starter_robustness KATHER [--model NAME] [--precision fp32]
"""

import argparse
import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from slidescout.models import PluginHost
from slidescout.patchsets.opening import open_patch_set
from slidescout.registry import Registry

from .slides import HELD_OUT

COLOUR_TARGETS = ["slide01", "slide05"]


def with_pillow(change):
    return lambda patches: np.stack([np.asarray(change(Image.fromarray(each))) for each in patches])


def brightness(factor):
    return with_pillow(lambda image: ImageEnhance.Brightness(image).enhance(factor))


def blur(sigma):
    return with_pillow(lambda image: image.filter(ImageFilter.GaussianBlur(sigma)))


def jpeg(quality):
    def change(image):
        image.save(file := io.BytesIO(), "JPEG", quality=quality)
        return Image.open(file)

    return with_pillow(change)


def density(patches):
    return -np.log((patches.reshape(-1, 3).astype(np.float32) + 1) / 256)


def macenko_stains(patches):
    """A slide's two stain vectors, and the 99th percentile of each one's amount (Macenko 2009)."""
    pixels = density(patches[:, ::3, ::3])
    stained = pixels[(pixels > 0.15).all(axis=1)]
    plane = np.linalg.svd(stained, full_matrices=False).Vh[:2]
    plane *= np.sign(plane.sum(axis=1, keepdims=True))
    along, across = plane @ stained.T
    extremes = np.percentile(np.arctan2(across, along), [1, 99])
    stains = np.stack([np.cos(extremes), np.sin(extremes)], axis=1) @ plane
    stains = stains[np.argsort(-stains[:, 0])]  # Haematoxylin absorbs more red.
    return stains, np.percentile(pixels @ np.linalg.pinv(stains), 99, axis=0)


def macenko(target):
    wanted, wanted_most = macenko_stains(target)

    def change(patches):
        stains, most = macenko_stains(patches)
        amounts = density(patches) @ np.linalg.pinv(stains) * (wanted_most / most)
        pixels = 256 * np.exp(-amounts @ wanted) - 1
        return pixels.round().clip(0, 255).astype(np.uint8).reshape(patches.shape)

    return change


def changes_for(tiles):
    def slide(name):
        return tiles.read(np.flatnonzero(tiles.groups == name))

    return {
        "none": lambda patches: patches,
        **{f"brightness x {factor}": brightness(factor) for factor in (0.8, 1.2)},
        **{f"blur, sigma {sigma} px": blur(sigma) for sigma in (1, 2)},
        **{f"JPEG quality {quality}": jpeg(quality) for quality in (50, 30)},
        **{f"Macenko to {name}": macenko(slide(name)) for name in COLOUR_TARGETS},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kather", type=Path)
    parser.add_argument("--model", default="crc-starter")
    parser.add_argument("--precision", default="fp32")
    parser.add_argument("--slides", nargs="+", default=[*HELD_OUT])
    arguments = parser.parse_args()

    model = PluginHost(Registry.installed(), "cpu", arguments.precision).load_model(arguments.model)
    tiles = open_patch_set(arguments.kather)
    assert model.card.classes == tiles.classes
    members = {name: np.flatnonzero(tiles.groups == name) for name in set(tiles.groups)}
    slides = [tiles.read(members[name]) for name in arguments.slides]
    truth = np.concatenate([tiles.labels[members[name]] for name in arguments.slides])
    print(f"{len(truth)} tiles, {model.runtime.precision}\n\n| change | accuracy | points |")
    accuracies = {}
    for name, change in changes_for(tiles).items():
        called = np.concatenate([model.predict(change(each)).argmax(axis=1) for each in slides])
        accuracies[name] = 100 * np.mean(called == truth)
        points = accuracies[name] - accuracies["none"]
        print(f"| {name} | {accuracies[name]:.1f}% | {points:+.1f} |", flush=True)


if __name__ == "__main__":
    main()
