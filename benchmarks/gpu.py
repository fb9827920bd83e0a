"""A ResNet-18 on a GPU: the bare session, then reading and classifying, then whole commands."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import typer

from slidescout import open_slide
from slidescout.engine.looking import Microscope
from slidescout.models import PluginHost
from slidescout.registry import Registry
from slidescout_contracts import Classifier

from .gpu_model import random_resnet18, session_rate, training_rate
from .slides import MPP_20X, MPP_40X, synthetic_slide

SCALES = {"20x": MPP_20X, "40x": MPP_40X}
WIDTH, HEIGHT, TISSUE = 81_920, 51_200, 0.8
PATCHES_A_CORE = 4_000


def main() -> None:
    folder = random_resnet18()
    slides = {name: synthetic_slide(mpp, WIDTH, HEIGHT, TISSUE) for name, mpp in SCALES.items()}

    def load(precision: str, classifier: str = "onnx") -> Classifier:
        return PluginHost(Registry.installed(), "cuda", precision).load_model(folder, classifier)

    model, bare = load("fp16"), session_rate(folder / "model.fp16.onnx")
    print(f"bare fp16 session: {bare:,.0f}/s\ntraining steps, bf16: {training_rate('cuda'):,.0f}/s")
    print("\n| slide | classifier | cores | patches/s | of the bare session | GPU busy |")
    everywhere = sorted(os.sched_getaffinity(0))
    counts = sorted({min(2**power, len(everywhere)) for power in range(8)})
    trials = [(name, "onnx fp16", model, count) for name in slides for count in counts]
    for precision, classifier in (("fp32", "onnx"), ("fp16", "torch")):
        trials += [("20x", f"{classifier} {precision}", load(precision, classifier), counts[-1])]
    for name, label, classifier, count in trials:
        os.sched_setaffinity(0, everywhere[:count])
        rate, busy = reading_and_classifying(slides[name], classifier, count * PATCHES_A_CORE)
        print(f"| {name} | {label} | {count} | {rate:,.0f} | {rate / bare:.0%} | {busy:.0%} |")

    print("\n| slides | workers | patches | whole command | patches/s | GPU busy |")
    for copies, workers in ((1, 1), (4, 1), (4, 4)):
        patches, seconds, busy = whole_command(slides["20x"], folder, copies, workers)
        figures = f"{patches:,} | {seconds:.1f} s | {patches / seconds:,.0f} | {busy:.0%}"
        print(f"| {copies} | {workers} | {figures} |")


def reading_and_classifying(path: Path, model: Classifier, most: int) -> tuple[float, float]:
    with open_slide(path) as slide:
        side = round(slide.geometry.patch_side(model.card.patch_px, model.card.mpp))
        rows_first = np.mgrid[: HEIGHT - side : side, : WIDTH - side : side].reshape(2, -1).T
        # From the middle of the slide, where the tissue is.
        xy = rows_first[max(0, (len(rows_first) - most) // 2) :][:most, ::-1]
        seconds, busy = timed(partial(Microscope(slide, model), xy))
    return len(xy) / seconds, busy


def whole_command(slide: Path, model: Path, copies: int, workers: int) -> tuple:
    with TemporaryDirectory() as slides, TemporaryDirectory() as out:
        for number in range(copies):
            Path(slides, f"{number}.tif").symlink_to(slide)
        command = [sys.executable, "-m", "slidescout", "run", slides, "--out", out]
        command += ["--model", model]
        command += f"--sampler grid --precision fp16 --device cuda --workers {workers}".split()
        seconds, busy = timed(partial(subprocess.run, command, check=True, stdout=subprocess.PIPE))
        tables = Path(out).glob("*/patches.csv")
        return sum(table.read_bytes().count(b"\n") - 1 for table in tables), seconds, busy


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Its seconds, and the share of them in which the first GPU ran a kernel."""
    watch = "nvidia-smi -i 0 --query-gpu=utilization.gpu --format=csv,noheader,nounits -lms 50"
    time.sleep(0.5)  # The driver averages over the last moment.
    unbuffered = ["stdbuf", "-oL", *watch.split()]
    with subprocess.Popen(unbuffered, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            watcher.stdout.readline()
            start = time.perf_counter()
            work()
            seconds = time.perf_counter() - start
        finally:
            watcher.terminate()
        return seconds, mean(map(int, watcher.stdout)) / 100


if __name__ == "__main__":
    typer.run(main)
