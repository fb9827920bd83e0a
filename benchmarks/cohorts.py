"""What a cohort costs beyond its slides: `python -m benchmarks.cohorts [SLIDES] [PAIRS]`.

The slides are tiny and synthetic, and the model goes by colour, so nearly all is overhead.
"""

import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.painted import painted_model
from tests.support.runs import launch, strip


def timed(*arguments, on_slide=lambda process, count: None):
    """The wall and CPU seconds of a run, its worker included."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    with launch(*arguments) as process:
        for count, _ in enumerate((it for it in process.stdout if " patches." in it), 1):
            on_slide(process, count)
        process.wait()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - start, cpu


def start_up(folder, slide, model, pairs):
    times = {0: [], 1: []}
    for pair in range(pairs):
        for workers, runs in times.items():
            out = folder / f"one-{pair}-{workers}"
            runs.append(timed(slide, "--model", model, "--out", out, "--workers", workers))
    for workers, runs in times.items():
        wall, cpu = map(statistics.median, zip(*runs, strict=True))
        print(f"One slide, --workers {workers}: {wall:.2f} s, {cpu:.2f} s of CPU")


def cohort(folder, slide, model, slides):
    def note_memory(process, count):
        if count in (slides // 10, slides // 2, slides - 10):
            main = psutil.Process(process.pid)
            sizes = [each.memory_info().rss / 1e6 for each in (main, *main.children())]
            print(f"After {count} slides: main process {sizes[0]:.0f} MB, worker {sizes[1]:.0f} MB")

    (folder / "slides").mkdir()
    for number in range(slides):
        shutil.copy(slide, folder / "slides" / f"{number:04}.tiff")
    call = (folder / "slides", "--model", model, "--out", folder / "out")
    wall, cpu = timed(*call, on_slide=note_memory)
    print(
        f"Each of {slides} slides, all included: {wall / slides:.3f} s, {cpu / slides:.3f} s of CPU"
    )
    wall, cpu = timed(*call)
    print(f"Resuming the finished cohort: {wall:.1f} s, {cpu:.1f} s of CPU")


def stopping(folder, model):
    for stop in (signal.SIGINT, signal.SIGTERM):
        with launch(folder / "slides", "--model", model, "--out", folder / stop.name) as process:
            next(line for line in process.stdout if " patches." in line)
            start = time.perf_counter()
            process.send_signal(stop)
            process.communicate()
        print(f"{stop.name}: status {process.returncode} after {time.perf_counter() - start:.2f} s")


def main(slides=1000, pairs=5):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        slide, model = strip(folder / "synthetic.tiff"), painted_model(folder / "model")
        if slides:
            cohort(folder, slide, model, slides)
            stopping(folder, model)
        if pairs:
            start_up(folder, slide, model, pairs)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
