"""`scout` with a real model, on synthetic slides paved with held-out Kather 2016 tiles."""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

import slidescout
from slidescout_contracts import Raster
from slidescout_plugins.spatial.outlines import inside
from tests.support.paving import HELD_OUT as HELD_OUT_SLIDES
from tests.support.paving import TILE_MICRONS, choose_files, pave, tile_side
from tests.support.scenes import GLASS, OTHER, STROMA, TUMOUR, dice

from .camelyon import DATA
from .fields import noise
from .layouts import HELD_OUT, Layout, layout
from .trials import REGIONS, Case, trial

MPP = 0.495
KATHER = DATA / "kather2016"
OTHER_CLASSES = np.array(["mucosa", "adipose", "debris", "lympho"])


def paved(slides: int = 3, first_seed: int = HELD_OUT + 1, model: str = "crc-starter") -> None:
    """The tile-by-tile reference classifies each Kather file once, wherever it is laid."""
    classifier = slidescout.load_model(model)
    roles = classifier.card.roles
    kinds = dict.fromkeys(roles["stroma"], STROMA) | dict.fromkeys(roles["tumour"], TUMOUR)

    @cache
    def call(file: Path | None) -> int:
        if file is None:
            return GLASS
        with Image.open(file) as tile:
            best = classifier.predict(np.asarray(tile.convert("RGB"))[None]).argmax()
        return kinds.get(classifier.card.classes[best], OTHER)

    print("Each pair is scout, then tile by tile.")
    print("| layout | calls right | patches | Dice | ROI stroma | hotspot stroma | overhead |")
    for seed in range(first_seed, first_seed + slides):
        truth = _cropped(layout(seed, tile_um=TILE_MICRONS))
        names = _kather_classes(truth, np.random.default_rng(seed))
        calls = np.vectorize(call)(choose_files(names, KATHER, HELD_OUT_SLIDES, seed))
        right = float(np.mean((calls == truth.classes)[calls != GLASS]))
        tiled = trial(Case(truth, right, False, calls), "grid")
        with tempfile.TemporaryDirectory() as folder:
            slide = pave(Path(folder) / "paved.tiff", names, KATHER, MPP, seed=seed)
            run = slidescout.analyse(slide, model=model, sampler="scout")

        roi = shapely.union_all([each.geometry for each in run.details["roi"].outlines["roi"]])
        centres = Raster(np.ones_like(truth.roi), tile_side(MPP)).centres()
        overlap = dice(inside(roi, centres), truth.roi.ravel())
        ratios = "".join(
            f" {run.results['tsr'][name]['stroma_fraction'] or 0:.3f}, {tiled.stroma(name):.3f} |"
            for name in REGIONS
        )
        timings = run.record.timings
        print(
            f"| {truth.shape} | {right:.0%} | {run.record.patches:,}, {truth.tiles:,} "
            f"| {overlap:.3f}, {tiled.dice:.3f} |{ratios} "
            f"{timings['sampling_and_aggregating'] / timings['total']:.1%} |",
            flush=True,
        )


def _cropped(truth: Layout) -> Layout:
    tissue = truth.classes != GLASS
    kept = np.ix_(tissue.any(axis=1), tissue.any(axis=0))
    return replace(truth, classes=truth.classes[kept], roi=truth.roi[kept])


def _kather_classes(truth: Layout, rng: np.random.Generator) -> np.ndarray:
    others = OTHER_CLASSES[np.digitize(noise(truth.roi.shape, 10, rng), [-0.3, 0.7, 1.2])]
    kinds = [truth.classes == kind for kind in (GLASS, TUMOUR, STROMA)]
    return np.select([*kinds, truth.roi], ["", "tumor", "stroma", "debris"], others)
