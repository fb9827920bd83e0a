import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from slidescout.cli.app import main
from slidescout.engine.record import RECORD_FILE, Record
from slidescout.outputs.overlays import OVERLAYS_FILE, Overlays
from slidescout.slides.writing import write_pyramid
from slidescout_contracts import Layer, Outline, Raster
from tests.support.painted import COLOURS

WIDTH, HEIGHT, MPP = 12_001, 1_803, 0.53
SIDE = 121
"""Of a patch: 32 px at 2 µm/px."""
MARKER = (92 * SIDE, 8 * SIDE, 98 * SIDE, 14 * SIDE)


def draw(x, y, width, height):
    rows, columns = np.ogrid[y : y + height, x : x + width]
    left, top, right, bottom = MARKER
    inside = (columns >= left) & (columns < right) & (rows >= top) & (rows < bottom)
    pixels = np.full((height, width, 3), 243, np.uint8)
    grain = np.random.default_rng(0).integers(-25, 26, (inside.sum(), 1))
    pixels[inside] = COLOURS["tumor"] + grain
    return pixels


def strangers_overlays():
    """As another package's aggregator might give them, on cells that fit no pyramid level."""
    cell = 6 * SIDE / 7
    cells = np.full((16, 114), np.nan, np.float32)
    cells[9:16, 107:114] = 0
    origin = (MARKER[0] - 107 * cell, MARKER[1] - 9 * cell)
    layer = Layer("Budding <b>", Raster(cells, cell, origin), ["#00ff00"], categories=["bud"])
    return Overlays({"buds": layer}, {"front": [Outline(shapely.box(*MARKER), "Front", "red")]})


@pytest.fixture(scope="session")
def marked(tmp_path_factory, painted):
    """A run of a slide that is glass but for one far square, and of three more."""
    folder = tmp_path_factory.mktemp("marked")
    slides, out = folder / "slides", folder / "results"
    slides.mkdir()
    slide = write_pyramid(slides / "far.tiff", draw, WIDTH, HEIGHT, MPP)
    odd = "µ #2 {x} 50% <i>"
    shutil.copy(painted.slide, slides / f"{odd}.tiff")
    write_pyramid(slides / "glass.tiff", draw, 600, 400, MPP)
    (slides / "torn.svs").write_text("not a slide")
    with pytest.raises(SystemExit, match="1"):
        main(["run", str(slides), f"--out={out}", f"--model={painted.model}", "--sampler=grid"])
    (out / "far" / OVERLAYS_FILE).write_bytes(strangers_overlays().saved())
    return SimpleNamespace(out=out, slide=slide, odd=odd, marker=MARKER, side=SIDE, mpp=MPP)


@pytest.fixture
def moved(marked, tmp_path):
    """That run's marked slide alone, with a record that looks for it where it is not."""
    folder = shutil.copytree(marked.out / "far", tmp_path / "results" / "far")
    record = Record.read(folder)
    record.slide.path = tmp_path / "gone" / "far.tiff"
    (folder / RECORD_FILE).write_text(record.model_dump_json(), "utf-8")
    return folder
