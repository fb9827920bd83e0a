"""Made-up analyses of any size, with no slide and no model, as a third party's might be."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from slidescout.engine.analysis import Analysis
from slidescout.engine.examples import Example
from slidescout.engine.record import Provenance, Quality, Record, SlideFacts
from slidescout_contracts import (
    Figure,
    Layer,
    ModelCard,
    Observations,
    Outline,
    Raster,
    Result,
    Scene,
    SlideGeometry,
)

SIDE = 448
CLASSES = ("fat", "stroma", "tumour")


def record_of(name="made up", figures=(), classes=CLASSES, geometry=None, **fields):
    run = Provenance(
        config={"model": "none", "sampler": {"name": "grid"}},
        model_digest="0" * 64,
        model_card=ModelCard(format=1, classes=classes, patch_px=224, mpp=0.5),
        seed=0,
        versions={"slidescout": "0"},
        device="cpu",
        precision="fp32",
    )
    facts = SlideFacts(name=name, path=Path(f"{name}.tiff"), geometry=geometry)
    usual = {
        "status": "ok",
        "coverage": {"sampled_share": 1, "widest_gap_um": 0},
        "quality": Quality(**dict.fromkeys(Quality.model_fields, 0)),
        "timings": {"total": 1},
    }
    return Record(slide=facts, figures=figures, provenance=run, **usual | fields)


def share_figure(value, low, high):
    review = "Its interval spans the cut-off." if low <= 0.5 <= high else ""
    text, interval = f"{value:.0%} ({low:.0%} to {high:.0%})", (low, high)
    return Figure("share", "Share", value, text, "By eye.", interval, True, 0.5, review)


def analysis_of(geometry, overview, result=None, xy=(), name="made up", classes=CLASSES):
    """The probabilities are random, and the example patches are noise."""
    rng, count, result = np.random.default_rng(0), len(xy), result or Result({})
    seen = replace(
        Observations.empty(SIDE, classes, {}),
        xy=np.array(xy, np.int64).reshape(-1, 2),
        probabilities=rng.dirichlet(np.ones(len(classes)), count).astype(np.float32),
        round=np.zeros(count, np.int32),
        purpose=np.full(count, "survey"),
        weight=np.ones(count),
    )
    noise = rng.integers(256, size=(224, 224, 3), dtype=np.uint8)
    examples = {name: [Example(0, 0.5, noise)] * 6 for name in classes if count}
    scene = Scene(geometry, overview.with_values(overview.values[..., 0] < 250), SIDE)
    record = record_of(name, result.figures, classes, geometry, patches=count)
    return Analysis(record, seen, {"theirs": result}, scene, overview, None, examples)


def noisy_analysis(rows, columns, specks, classes=CLASSES):
    """All tissue, tile by tile. Everything is noise, which no encoder can shorten."""
    rng = np.random.default_rng(0)
    geometry = SlideGeometry(columns * SIDE, rows * SIDE, 0.25)
    cell = max(32, max(rows, columns) * SIDE / 4096)
    shape = round(geometry.height / cell), round(geometry.width / cell), 3
    overview = Raster(rng.integers(250, size=shape, dtype=np.uint8), cell)
    heat = Raster(rng.random((rows, columns), np.float32), SIDE)
    calls = heat.with_values(np.floor(heat.values * len(classes)))
    colours = [f"#{each:06x}" for each in rng.integers(2**24, size=len(classes))]
    layers = {
        "heatmap": Layer("Heat", heat, ["#0000ff", "#ff0000"]),
        "class_map": Layer("Class", calls, colours, categories=classes),
    }
    xy = np.mgrid[: geometry.width : SIDE, : geometry.height : SIDE].reshape(2, -1).T
    corners = rng.permutation(xy)[:specks]
    outlines = [Outline(box, "Speck") for box in shapely.box(*corners.T, *(corners + SIDE).T)]
    result = Result({}, layers=layers, outlines={"specks": outlines})
    return analysis_of(geometry, overview, result, xy, classes=classes)
