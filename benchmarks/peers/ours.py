"""Times `slidescout` as a user types it, and onnxruntime with nothing around it."""

import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

import slidescout
from slidescout.evaluation.cases import read_run
from slidescout_contracts import GRAPH_FILES
from slidescout_contracts.system import usable_cores
from slidescout_plugins.classifiers.runtimes.ort import onnxruntime

from .bench import Bench
from .processes import measure
from .results import Timing

SLIDESCOUT = Path(sys.executable).with_name("slidescout")


def time_fp32(bench: Bench) -> Timing:
    options = ["--precision", "fp32"]
    if bench.patches:
        band = bench.write_band(bench.folder / "band.png", bench.patches)
        options += ["--set", f"mask={band}"]
    return _time_grid(bench, "fp32", "fp32", options)


def time_default(bench: Bench) -> Timing:
    precision = slidescout.load_model(bench.model, device="cpu").runtime.precision
    return _time_grid(bench, "default", precision, [])


def time_scout(bench: Bench) -> Timing:
    """The median of three runs."""
    runs = (_time_run(bench, "scout", "scout", []) for _ in range(3))
    return sorted(runs, key=lambda run: run.seconds)[1]


def help_seconds(bench: Bench) -> float:
    return median(measure([SLIDESCOUT, "--help"], bench.folder / "help.txt")[0] for _ in range(5))


def _time_grid(bench: Bench, part: str, precision: str, options: list[str]) -> Timing:
    graph = bench.model / GRAPH_FILES[precision]
    _, batch = max((bare_rate(graph, size, seconds=0.5), size) for size in (1, 2, 4, 8, 16))
    before = bare_rate(graph, batch, seconds=2)
    timing = _time_run(bench, part, "grid", options)
    timing.bare_rate = (before + bare_rate(graph, batch, seconds=2)) / 2
    return timing


def _time_run(bench: Bench, part: str, sampler: str, options: list[str]) -> Timing:
    out = bench.emptied(part)
    chosen = ["--model", bench.model, "--sampler", sampler, "--device", "cpu", *options]
    command = [SLIDESCOUT, "run", bench.slide, "--out", out / "run", *chosen]
    seconds, peak = measure(command, out / "log.txt")
    record = read_run(out / "run")[0].record
    return Timing(
        label=f"slidescout `{sampler}`",
        settings=f"onnxruntime {onnxruntime.__version__}, {record.provenance.precision}",
        patches=record.patches,
        seconds=seconds,
        rate=record.patches / record.timings["classifying"],
        peak_bytes=peak,
    )


def bare_rate(graph: Path, batch_size: int, seconds: float) -> float:
    """Patches a second from memory, on every core, and otherwise with onnxruntime's defaults."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    (takes,) = session.get_inputs()
    shape = (batch_size, *takes.shape[1:])
    feed = {takes.name: np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)}
    session.run(None, feed)
    start, patches = time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < seconds:
        patches += len(session.run(None, feed)[0])
    return patches / spent
