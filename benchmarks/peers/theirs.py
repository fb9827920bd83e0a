"""Times a peer at its best settings, and checks that it does the same work as we do."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openslide
from PIL import Image

import slidescout
from slidescout_contracts import ModelCard

from ..slides import MPP_40X
from .bench import Bench
from .processes import measure
from .results import Agreement, Timing

type Read = Callable[[Path, np.ndarray, ModelCard], np.ndarray]

_DRIVERS = Path(__file__).with_name("drivers")
_COMPARED_PATCHES = 256


def time_peer(bench: Bench, peer: str, python: Path) -> Timing:
    def drive(job: str, out: Path, *options: object) -> tuple[float, int, dict]:
        driver = _DRIVERS / f"run_{peer}.py"
        part = ["--patches", bench.patches] if bench.patches else []
        command = [python, driver, job, bench.slide, bench.model, out, *part, *options]
        return *measure(command, out / "log.txt"), json.loads((out / "found.json").read_bytes())

    *_, settings = drive("search", bench.emptied(f"{peer}-search"))
    out = bench.emptied(peer)
    seconds, peak, found = drive("run", out, "--settings", json.dumps(settings))
    with np.load(out / "predictions.npz") as stored:
        xy, probabilities = stored["xy"].astype(np.int64), stored["probabilities"]
    return Timing(
        label=found["version"],
        settings=", ".join([found["runtime"], *(f"{key} {settings[key]}" for key in settings)]),
        patches=len(xy),
        seconds=seconds,
        rate=found["rate"],
        peak_bytes=peak,
        tissue_patches=found["tissue_patches"],
        agreement=_against_ours(bench, xy, probabilities, _as_we_read),
        on_wsinfers_pixels=_against_ours(bench, xy, probabilities, _as_wsinfer_reads),
    )


def _against_ours(bench: Bench, xy: np.ndarray, theirs: np.ndarray, read: Read) -> Agreement:
    """Our fp32 graph, at corners spread evenly over those that the peer read."""
    step = max(1, len(xy) // _COMPARED_PATCHES)
    model = slidescout.load_model(bench.model, device="cpu", precision="fp32")
    patches = read(bench.slide, xy[::step], model.card)
    return Agreement.of(model.predict(patches), theirs[::step])


def _as_we_read(path: Path, xy: np.ndarray, card: ModelCard) -> np.ndarray:
    with slidescout.open_slide(path) as slide:
        return slide.read_patches(xy, size_px=card.patch_px, mpp=card.mpp)


def _as_wsinfer_reads(path: Path, xy: np.ndarray, card: ModelCard) -> np.ndarray:
    side, size = round(card.patch_px * card.mpp / MPP_40X), (card.patch_px, card.patch_px)
    with openslide.OpenSlide(path) as slide:
        regions = (slide.read_region(at, 0, (side, side)).convert("RGB") for at in xy.tolist())
        return np.stack([each.resize(size, Image.Resampling.BILINEAR) for each in regions])
