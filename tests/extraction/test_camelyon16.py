import numpy as np
import pytest
import shapely

from tests.support.annotations import camelyon_outlines, write_asap
from tests.support.camelyon import choose_informed


@pytest.mark.parametrize("step", [11, pytest.param(1, marks=pytest.mark.slow)])
def test_informed_labels_agree_with_shapely_on_the_outlines_as_drawn(data, tmp_path, step):
    slides = camelyon_outlines(data)
    assert len(slides) == 110
    for name in sorted(slides)[::step]:
        seen, labels = choose_informed(write_asap(tmp_path / "a.xml", *slides[name]))
        inside = {"_0": np.zeros(len(seen), bool), "_2": np.zeros(len(seen), bool)}
        for group, ring in slides[name]:
            inside[group] |= shapely.contains_xy(shapely.Polygon(ring), seen.centres)
        tumour = inside["_0"] & ~inside["_2"]
        assert ((labels == "tumour") == tumour).all(), name
        assert ((seen.purpose != "normal") == tumour).all(), name
        assert 1 <= tumour.sum() <= (~tumour).sum() == 75, name
