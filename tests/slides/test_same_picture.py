"""The format, the scale and the pyramid do not change what the shipped model sees."""

from itertools import product

import numpy as np
import pytest
from PIL import Image

import slidescout
from tests.support.formats import WRITERS
from tests.support.paving import HELD_OUT, choose_files

CLASSES = ["tumor", "stroma", "complex", "lympho", "debris", "mucosa"]


@pytest.mark.slow
def test_class_shares_agree_within_two_points(data, tmp_path):
    layout = np.repeat(CLASSES, 54).reshape(18, 18)
    files = choose_files(layout, data / "kather2016", HELD_OUT, seed=0)
    at_20x = np.vstack([np.hstack([np.asarray(Image.open(it)) for it in row]) for row in files])
    at_40x = np.asarray(Image.fromarray(at_20x).resize((5400, 5400), Image.Resampling.LANCZOS))
    names = ("jpeg.svs", "jpeg.ome.tif", "dicom", "raw.tif")
    shares = []
    for name, (picture, mpp), levels in product(names, [(at_20x, 0.495), (at_40x, 0.2475)], (1, 3)):
        path = WRITERS[name](tmp_path / f"{mpp}-{levels}-{name}", picture, mpp, levels)
        chances = slidescout.analyse(path, sampler={"name": "grid"}).observations.probabilities
        shares.append(np.bincount(chances.argmax(axis=1), minlength=8) / len(chances))
        print(path, len(chances), shares[-1].round(3))
    assert np.ptp(shares, axis=0).max() <= 0.02
