import csv
from pathlib import Path

import numpy as np
import pytest

from tests.support.annotations import square, write_asap
from tests.support.models import colour_model
from tests.support.slides import write_slide

EXAMPLE = Path(__file__).parents[2] / "examples" / "studies" / "colorectal-sampling.yaml"
COLOURS = {"muscle": (235, 170, 150), "stroma": (170, 80, 200), "tumour": (110, 50, 150)}
MPP, BLOCK = 7.0, 64


def draw_cohort(folder):
    """A square tumour in which a quarter of the blocks are stroma, with a point in each block."""
    blocks = np.zeros((14, 14), int)
    blocks[3:11, 3:11] = 2
    blocks[4:11:2, 4:11:2] = 1
    picture = np.array([*COLOURS.values()], np.uint8)[blocks].repeat(BLOCK, 0).repeat(BLOCK, 1)
    write_slide(folder / "slides" / "a.tif", picture, MPP)
    write_asap(folder / "outlines" / "a.xml", ("Tumor", square(3 * BLOCK, 3 * BLOCK, 8 * BLOCK)))
    points = [
        f"{(x + 0.5) * BLOCK},{(y + 0.5) * BLOCK},{[*COLOURS][blocks[y, x]]}"
        for y, x in np.argwhere(blocks)
    ]
    (folder / "points").mkdir()
    (folder / "points" / "a.csv").write_text("\n".join(["x,y,label", *points]))


def test_the_colorectal_example_gives_the_shape_of_tables_2_to_4(tmp_path, monkeypatch, cli):
    draw_cohort(tmp_path / "cohort")
    roles = {"tumour": ["tumour"], "stroma": ["stroma"]}
    model = colour_model(tmp_path / "model", COLOURS, roles, patch_px=16, mpp=MPP)
    monkeypatch.chdir(tmp_path)
    # Straight, narrow bands of flat violet are just what the default method knows as pen strokes.
    settings = "--set", f"run.model={model}", "--set", "run.tissue=brightness"
    done = cli("study", EXAMPLE, "--out", "out", "--workers", 0, *settings)
    assert done.status == 0, done.err

    cost, errors, methods = (
        list(csv.DictReader(Path(f"out/table-{n}.csv").read_text().splitlines())) for n in (2, 3, 4)
    )
    assert len(cost) == len(errors) == 7
    assert max(cost, key=lambda row: float(row["patches"]))["grid"] == "tile-by-tile"
    assert min(float(row["roi.dice"]) for row in cost) > 0.7
    assert {row["tsr.lowest_rmse_method"] for row in errors} <= {"hotspot", "roi", "sliding"}
    rmse = {row["method"]: float(row["rmse"]) for row in methods}
    assert set(rmse) == {"hotspot", "roi", "sliding", "points"}
    assert rmse["points"] == pytest.approx(0)
