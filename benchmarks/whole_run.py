"""A whole `grid` command beside the bare onnxruntime session, on synthetic gigapixel slides."""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import typer

from slidescout_contracts.system import usable_cores
from slidescout_plugins.classifiers.runtimes.ort import onnxruntime

from .resnet import resnet18
from .slides import MPP_20X, MPP_40X, synthetic_slide

SLIDESCOUT = Path(sys.executable).with_name("slidescout")


def main(tissue: float = 0.2) -> None:
    """`tissue` is the share of each slide that is tissue, which sets how long this takes."""
    model = resnet18()
    print("| slide | patches | bare session | slide in to results | whole command | peak memory |")
    print("|---|---|---|---|---|---|")
    for name, mpp in (("20x", MPP_20X), ("40x", MPP_40X)):
        slide = synthetic_slide(mpp, tissue=tissue * MPP_20X / mpp)
        before = bare_rate(model)
        with TemporaryDirectory() as out:
            options = ["--model", model, "--sampler", "grid", "--device", "cpu", "--out", out]
            seconds, peak = measure([SLIDESCOUT, "run", slide, *options])
            record = json.loads(next(Path(out).glob("*/result.json")).read_bytes())
        bare, patches = (before + bare_rate(model)) / 2, record["patches"]
        rates = patches / record["timings"]["total"], patches / seconds
        shares = " | ".join(f"{rate:.0f}/s, {rate / bare:.0%}" for rate in rates)
        print(f"| {name} | {patches:,} | {bare:.0f}/s | {shares} | {peak / 1e6:.0f} MB |")
    print(f"\n--help: {median(measure([SLIDESCOUT, '--help'])[0] for _ in range(9)):.2f} s")


def bare_rate(model: Path, seconds: float = 2) -> float:
    """Patches a second at the best batch size, with onnxruntime's own defaults."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    session = onnxruntime.InferenceSession(model / "model.onnx", options, ["CPUExecutionProvider"])
    rates = []
    for size in (1, 4, 16):
        batch = np.random.default_rng(0).integers(256, size=(size, 224, 224, 3), dtype=np.uint8)
        feed = {session.get_inputs()[0].name: batch}
        session.run(None, feed)
        start, patches = time.perf_counter(), 0
        while (spent := time.perf_counter() - start) < seconds:
            patches += len(session.run(None, feed)[0])
        rates.append(patches / spent)
    return max(rates)


def measure(command: list) -> tuple[float, int]:
    """A command's seconds, and the most memory that it and its children held at once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while True:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        except psutil.NoSuchProcess:
            pass
        try:
            if process.wait(timeout=0.2):
                raise SystemExit(f"{command} failed")
            return time.perf_counter() - start, peak
        except psutil.TimeoutExpired:
            continue


if __name__ == "__main__":
    typer.run(main)
