"""How long the viewer takes to answer, over HTTP, on synthetic gigapixel slides."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
import typer

from slidescout.cohorts.folder import ResultsFolder
from slidescout.config.run import load_config
from slidescout.engine.fingerprints import slide_fingerprint
from slidescout.engine.pipeline import Pipeline
from slidescout.engine.record import RECORD_FILE, Record
from slidescout.slides.writing import write_tiles
from slidescout.viewer.tiles import TILE
from tests.support.models import COLOURS, ROLES, colour_model
from tests.support.viewing import get, viewing

from .slides import CACHE, MPP_20X, synthetic_slide

LEVELS = range(7)
PATCH_PX = 38
"""So small that the tissue holds about 330,000."""


def main(cache: Path = CACHE, tiles: int = 20, slides: int = 2000) -> None:
    """`tiles` are asked for at each zoom, one at a time, at random places."""
    pyramid = synthetic_slide(cache=cache)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "results")
        model = colour_model(Path(scratch, "model"), COLOURS, ROLES, PATCH_PX, MPP_20X)
        settings = {"model": str(model), "sampler": "grid", "device": "cpu"}
        analysis = Pipeline(load_config(None, settings)).analyse(pyramid)
        record = ResultsFolder(out).slide(analysis.record.slide.name).add(analysis, False)
        name = record.slide.name
        _copy(out, record, "flat", _single_level(pyramid))
        for number in range(slides - 2):
            _copy(out, record, f"copy-{number}")

        print(f"{record.patches:,} patches, {slides:,} slides")
        started = _clocks()
        with viewing(out) as url:
            print("Each pair is milliseconds of wall time, then of CPU time.")
            print(f"start: {_pair(_clocks() - started)}")
            for what, path in [
                ("list of slides", ""),
                ("opening the pyramid", f"slides/{name}"),
                ("opening the single level", "slides/flat"),
                ("first click", f"slides/{name}/patch/20000/12000"),
                ("next click", f"slides/{name}/patch/21000/12000"),
            ]:
                print(f"{what}: {_pair(_timed(url + path))}")
            print("| tiles | median | 95th percentile | median at the slowest zoom |")
            for what, path in [
                ("tissue, pyramid", f"{name}/tissue"),
                ("tissue, single level", "flat/tissue"),
                ("heatmap", f"{name}/layers/heatmap"),
                ("patches", f"{name}/points/0123456"),
            ]:
                times = _tile_times(f"{url}slides/{path}", record, tiles)
                slowest = np.median(times, axis=1).max(axis=0)
                figures = *np.percentile(times, [50, 95], axis=(0, 1)), slowest
                print(f"| {what} |", *(f"{_pair(each)} |" for each in figures))


def _tile_times(url: str, record: Record, tiles: int) -> list[list[np.ndarray]]:
    geometry = record.slide.geometry
    places = np.random.default_rng(0).integers((geometry.width, geometry.height), size=(tiles, 2))
    return [
        [_timed(f"{url}/{level}/{x}/{y}") for x, y in places // (TILE << level)] for level in LEVELS
    ]


def _clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def _pair(seconds: np.ndarray) -> str:
    return ", ".join(f"{1000 * each:.1f}" for each in seconds)


def _timed(url: str) -> np.ndarray:
    started = _clocks()
    status, body = get(url)
    if status != 200:
        raise SystemExit(f"{url}: {body.decode()}")
    return _clocks() - started


def _single_level(pyramid: Path) -> Path:
    path = pyramid.with_stem(f"{pyramid.stem}-single-level")
    if not path.exists():
        with tifffile.TiffFile(pyramid) as tiff:
            page = tiff.pages.first
            stored = tiff.filehandle.read_segments(
                page.dataoffsets, page.databytecounts, sort=False
            )
            write_tiles(path, [page.shape[1::-1]], [(tile for tile, _ in stored)], MPP_20X)
    return path


def _copy(out: Path, record: Record, name: str, slide: Path | None = None) -> None:
    """The same result under another name. With `slide`, it is whole and belongs to that file."""
    copy = record.model_copy(deep=True)
    copy.slide.name = name
    if slide:
        shutil.copytree(out / record.slide.name, out / name)
        copy.slide.path, copy.provenance.inputs["slide"] = slide, slide_fingerprint(slide)
    (out / name).mkdir(exist_ok=True)
    (out / name / RECORD_FILE).write_text(copy.model_dump_json(), "utf-8")


if __name__ == "__main__":
    typer.run(main)
