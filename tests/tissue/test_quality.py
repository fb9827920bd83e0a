"""Ink, blur and masks from the command line to the files, on synthetic slides."""

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.support.painted import COLOURS, MPP, PATCH_PX
from tests.support.runs import result, rows
from tests.support.slides import write_slide

TILES, TILE_MM2 = 16, (PATCH_PX * MPP / 1000) ** 2
SIDE = TILES * PATCH_PX


def tumour_with_stroma():
    """Every fourth diagonal of tiles is stroma, and the rest is tumour."""
    pixels = np.full((SIDE, SIDE, 3), COLOURS["tumor"])
    pixels[(np.indices((SIDE, SIDE)) // PATCH_PX).sum(axis=0) % 4 == 1] = COLOURS["stroma"]
    return (pixels + np.random.default_rng(0).integers(-25, 26, (SIDE, SIDE, 1))).astype(np.uint8)


@pytest.fixture
def run(cli, painted, tmp_path):
    def analyse(pixels, *more):
        slide, out = write_slide(tmp_path / "a.tiff", pixels, MPP), tmp_path / "out"
        finished = cli("run", slide, "--out", out, "--model", painted.model, *more)
        assert finished.status == 0, finished.err
        return result(out / "a"), rows(out / "a" / "patches.csv")

    return analyse


def test_blurred_patches_are_counted_and_left_out_of_the_ratio(run):
    pixels = tumour_with_stroma()
    waves = np.random.default_rng(1).normal(0, 200, (4 * PATCH_PX, SIDE)).astype(np.float32)
    pixels[-4 * PATCH_PX :] = cv2.GaussianBlur(waves, (0, 0), 6)[..., None] + COLOURS["tumor"]
    record, patches = run(pixels, "--sampler", "grid")
    blurred = [row for row in patches if row["blurred"] == "1"]
    assert {int(row["miny"]) // PATCH_PX for row in blurred} == {12, 13, 14, 15}
    assert record["quality"]["blurred_patches"] == len(blurred)
    assert record["quality"]["blurred_share"] == pytest.approx(0.25, abs=0.02)
    ratio = record["results"]["tsr"]["roi"]
    assert ratio["blurred_count"] > 50
    assert ratio["stroma_fraction"] == pytest.approx(0.25, abs=0.02)


def test_no_patch_touches_ink_that_lies_over_tissue(run):
    pixels = tumour_with_stroma()
    pixels[176:304] = (20, 40, 150)
    record, patches = run(pixels, "--sampler", "grid")
    assert {int(row["miny"]) // PATCH_PX for row in patches} == {*range(5), *range(10, TILES)}
    # A margin of up to 40 µm on each side counts as ink.
    assert 0.25 <= record["quality"]["ink_share"] <= 0.33


def test_the_users_mask_wins_even_over_ink(run, tmp_path):
    pixels = tumour_with_stroma()
    pixels[:64] = (20, 40, 150)
    Image.fromarray(np.tri(TILES, dtype=bool)).save(tmp_path / "mask.png")
    record, patches = run(pixels, "--sampler", "grid", "--mask", tmp_path / "mask.png")
    assert len(patches) == TILES * (TILES + 1) / 2
    assert record["quality"]["tissue_mm2"] == pytest.approx(len(patches) * TILE_MM2, rel=0.01)
    assert record["quality"]["ink_mm2"] == 0


def test_glass_with_only_a_pen_mark_has_no_tissue(run):
    pixels = np.full((SIDE, SIDE, 3), 243, np.uint8)
    pixels[200:330] = (35, 125, 80)
    record, patches = run(pixels)
    assert (record["status"], patches) == ("no_tissue", [])
    assert (record["quality"]["tissue_mm2"], record["quality"]["ink_share"]) == (0, 1)
