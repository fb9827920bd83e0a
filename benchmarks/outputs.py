"""What the files of a slide and the index of a cohort cost: `python -m benchmarks.outputs`.

The inputs are synthetic noise, which is the worst case for size and time.
"""

import shutil
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright

from slidescout.outputs.pages import THUMBNAIL_FILE, index_html
from slidescout.outputs.slide_files import slide_files
from tests.support.analyses import noisy_analysis, record_of, share_figure
from tests.support.browser import LAPTOP

CLASSES = [*"abcdefgh"]
ACTIONS = {
    "sort": "document.querySelectorAll('thead th')[2].click()",
    "search": "filters.search.value = '1'; filters.dispatchEvent(new Event('input'))",
    "clear": "filters.search.value = ''; filters.dispatchEvent(new Event('input'))",
    "show all": "more.click()",
}


def timed(work, *given):
    start, cpu = time.perf_counter(), time.process_time()
    made = work(*given)
    return made, time.perf_counter() - start, time.process_time() - cpu


def slides():
    print("| patches | outlines | wall | CPU | report.html |\n|---|---|---|---|---|")
    for rows, columns in (33, 50), (150, 220), (475, 695):
        specks = rows * columns // 100
        analysis = noisy_analysis(rows, columns, specks, CLASSES)
        files, wall, cpu = timed(slide_files, analysis)
        size = len(files["report.html"]) / 1e6
        print(f"| {rows * columns:,} | {specks:,} | {wall:.2f} s | {cpu:.2f} s | {size:.1f} MB |")
    return files[THUMBNAIL_FILE]


def index(folder, thumbnail, count=2000):
    records = []
    for number, share in enumerate(np.random.default_rng(0).uniform(0.1, 0.9, count).tolist()):
        figure = share_figure(share, share - 0.05, share + 0.05)
        figures = [replace(figure, column=each) for each in "abcde"]
        records.append(record_of(f"slide {number}", figures))
        (folder / f"slide {number}").mkdir()
        (folder / f"slide {number}" / THUMBNAIL_FILE).write_bytes(thumbnail)
    text, _, cpu = timed(index_html, records)
    (folder / "index.html").write_text(text, "utf-8")
    print(f"\nThe index of {count:,} slides: {len(text) / 1e6:.1f} MB, {cpu:.2f} s of CPU to make.")

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size(LAPTOP)
        meter = page.context.new_cdp_session(page)
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy():
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            metrics = meter.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        page.goto((folder / "index.html").as_uri())
        print(f"open: {busy():.2f} s of the page's CPU")
        for name, script in ACTIONS.items():
            before = busy()
            page.evaluate(script)
            print(f"{name}: {busy() - before:.2f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        index(Path(scratch), slides())
