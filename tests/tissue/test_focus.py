import cv2
import numpy as np
import pytest
import simplejpeg

from slidescout.tissue.focus import Focus
from tests.support.pens import field

CLASSES = ["tumor", "stroma", "complex", "lympho", "debris", "mucosa", "adipose"]


def tiles(data, name, every=1):
    files = sorted((data / "kather2016" / name).iterdir())[::every]
    return [simplejpeg.decode_jpeg(file.read_bytes()) for file in files]


def flagged(patches, patch_mpp=0.5, slide_mpp=0.5):
    return np.mean([Focus.at(patch_mpp, slide_mpp).is_blurred(patch) for patch in patches])


@pytest.mark.parametrize("name", CLASSES)
def test_under_one_percent_of_a_real_tissue_class_is_blurred(data, name):
    assert flagged(tiles(data, name)) < 0.01


@pytest.mark.parametrize("sigma", [3, 8])
def test_defocused_stroma_is_blurred(data, sigma):
    assert flagged(cv2.GaussianBlur(it, (0, 0), sigma) for it in tiles(data, "stroma", 10)) > 0.9


def test_stroma_at_a_quarter_of_its_contrast_is_still_sharp(data):
    assert flagged(180 + tile // 4 for tile in tiles(data, "stroma", 3)) < 0.01


def test_a_finer_model_or_an_enlarged_scan_does_not_make_tissue_blurred(data):
    enlarged = [cv2.resize(tile, None, fx=2, fy=2) for tile in tiles(data, "tumor", 10)]
    assert flagged(enlarged, patch_mpp=0.25, slide_mpp=0.25) < 0.02
    assert flagged(enlarged, patch_mpp=0.5, slide_mpp=1.0) < 0.02


@pytest.mark.parametrize("side", [1, 4, 224])
def test_bare_glass_is_not_blurred(side):
    assert not flagged([field(shape=(side, side))])
