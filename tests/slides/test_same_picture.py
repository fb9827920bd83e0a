"""The format, the scale and the pyramid do not change what the shipped model sees."""

import numpy as np
import pytest
from PIL import Image

import slidescout
from slidescout.slides.slide import open_slide
from tests.support.formats import WRITERS


@pytest.mark.slow
def test_class_shares_agree_within_two_points(data, tmp_path):
    with open_slide(data / "slides" / "CMU-1-Small-Region.svs") as slide:
        at_20x = slide.read_patches([(0, 0)], 2967, 0.499)[0, :, :2220]
    at_40x = np.asarray(Image.fromarray(at_20x).resize((4440, 5934), Image.Resampling.LANCZOS))
    shares = {}
    for name in ("jpeg.svs", "jpeg.ome.tif", "dicom", "raw.tif"):
        for picture, mpp in ((at_20x, 0.499), (at_40x, 0.2495)):
            for levels in (1, 3):
                path = WRITERS[name](tmp_path / f"{mpp}-{levels}-{name}", picture, mpp, levels)
                found = slidescout.analyse(path, sampler={"name": "grid", "stride": 0.5})
                chances = found.observations.probabilities
                calls = np.bincount(chances.argmax(axis=1), minlength=chances.shape[1])
                shares[name, mpp, levels] = calls / calls.sum()
                print(name, mpp, levels, calls.sum(), shares[name, mpp, levels].round(3))
    assert np.ptp(list(shares.values()), axis=0).max() <= 0.02, shares
