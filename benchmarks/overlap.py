"""What `share_overlap` gains and what it changes, at a stride of a quarter patch.

    python -m benchmarks.overlap [MODEL] [--precision fp32] [--only CMU]

MODEL is a model's name, or `resnet18` for the benchmarks' own. Times are the CPU time of reading
and classifying, and changes are shared minus patch by patch, in one precision.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from slidescout import open_slide
from slidescout.config.run import load_config
from slidescout.engine.looking import Microscope
from slidescout.engine.pipeline import Pipeline
from slidescout.engine.scenes import build_scene
from slidescout.registry import Registry
from slidescout_contracts._card import MIN_AGREEMENT
from slidescout_plugins.classifiers.export.comparing import compare
from tests.support.paving import pave, tile_side

from .resnet import SOURCES, resnet18
from .slides import DATA, MPP_20X

REAL = {
    "CMU-1-Small-Region.svs": None,
    "OS-2-ndpi.ome.tif": None,
    "tcga-cr-7395-01a-01-ts1.svs": 0.5,  # The file states no scale.
}
FIELDS = np.array(
    [
        ["tumor", "stroma", "lympho", "tumor"],
        ["complex", "mucosa", "stroma", "debris"],
        ["adipose", "tumor", "complex", "tumor"],
    ]
)
FIELD_TILES = 5


def both_ways(model, blocks, path, mpp=None):
    """Prints a row, and gives the corners, the patches' side and the calls of each way."""
    card, found, seconds = model.card, [], []
    tissue = Registry.installed().create("tissue_method", "colour")
    with open_slide(path, mpp) as slide:
        scene = build_scene(slide, slide.overview(), tissue, card.patch_px, card.mpp)
        xy = scene.corners(scene.lattice(round(scene.patch_side / 4)).centres())
        for way in (None, blocks):
            start = time.process_time()
            found.append(Microscope(slide, model, blocks=way)(xy)[0])
            seconds.append(time.process_time() - start)
    alone, shared = (each.argmax(axis=1) for each in found)
    print(
        f"{path.name:28} {len(xy):6,} patches {seconds[0] / seconds[1]:4.1f}x "
        f"({seconds[0]:.1f} s, {seconds[1]:.1f} s), same class {np.mean(alone == shared):.1%}, "
        f"mean change in probability {np.abs(found[0] - found[1]).max(axis=1).mean():.3f}, "
        f"to redo for {MIN_AGREEMENT:.0%}: {share_to_redo(found[1], alone):.0%}",
        flush=True,
    )
    return xy, scene.patch_side, alone, shared


def share_to_redo(shared, calls):
    """How many of the closest calls would have to be made again, patch by patch, to agree."""
    runner_up, best = np.sort(shared, axis=1)[:, -2:].T
    surest_first = np.argsort(runner_up - best)
    differing = np.cumsum((shared.argmax(axis=1) != calls)[surest_first])
    return np.mean(differing > (1 - MIN_AGREEMENT) * len(calls))


def on_known_classes(model, blocks):
    """Square fields of held-out Kather tiles. A patch that lies in one field has its label."""
    layout = FIELDS.repeat(FIELD_TILES, axis=0).repeat(FIELD_TILES, axis=1)
    with TemporaryDirectory() as folder:
        path = pave(Path(folder, "synthetic.tif"), layout, DATA / "kather2016", MPP_20X)
        xy, side, alone, shared = both_ways(model, blocks, path)
    first, last = ((xy + end) // (FIELD_TILES * tile_side(MPP_20X)) for end in (0, side - 1))
    inside, classes = (first == last).all(axis=1), model.card.classes
    merged = {source: name for name, sources in SOURCES.items() for source in sources}
    labels = FIELDS[first[inside, 1], first[inside, 0]]
    truth = np.array([classes.index(it if it in classes else merged[it]) for it in labels])
    print(f"  accuracy {np.mean(alone[inside] == truth):.1%} patch by patch;", end=" ")
    print(compare(model.card, truth, alone[inside], shared[inside]))


def main(name: str = typer.Argument("crc-starter"), precision: str = "auto", only: str = ""):
    settings = {"model": resnet18() if name == "resnet18" else name, "precision": precision}
    model = Pipeline(load_config(None, settings)).model
    blocks = model.for_blocks()
    print(f"{name} on {model.runtime.device} in {model.runtime.precision}")
    for file, mpp in REAL.items():
        if only in file:
            both_ways(model, blocks, DATA / "slides" / file, mpp)
    if only in "synthetic":
        on_known_classes(model, blocks)


if __name__ == "__main__":
    typer.run(main)
