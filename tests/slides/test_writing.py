import numpy as np
import openslide
import pytest
from PIL import Image

from slidescout.slides.slide import open_slide
from slidescout.slides.writing import write_pyramid
from tests.support.paving import GLASS, pave
from tests.support.slides import texture, write_slide


def test_openslide_sees_the_scale_the_description_and_the_picture_on_every_level(tmp_path):
    picture = texture(4500, 1200, grain=150)
    path = write_slide(tmp_path / "s.tif", picture, 0.2527, description="Synthetic, 0.25 µm")
    with openslide.OpenSlide(path) as slide:
        assert float(slide.properties["openslide.mpp-x"]) == pytest.approx(0.2527)
        assert slide.properties["openslide.comment"] == "Synthetic, 0.25 µm"
        assert slide.level_dimensions == ((4500, 1200), (1125, 300), (282, 75))
        for level, size in enumerate(slide.level_dimensions):
            stored = np.asarray(slide.read_region((0, 0), level, size), np.int16)[..., :3]
            assert np.abs(stored - Image.fromarray(picture).reduce(4**level)).mean() < 3


def test_a_drawing_that_fails_leaves_no_file(tmp_path):
    with pytest.raises(ZeroDivisionError):
        write_pyramid(tmp_path / "s.tif", lambda *_: 1 / 0, 300, 300, 0.5)
    assert not list(tmp_path.iterdir())


def test_paving_puts_each_tile_where_the_layout_says(data, tmp_path):
    layout = [["", "lympho"], ["lympho", ""]]
    path = pave(tmp_path / "s.tif", layout, data / "kather2016", 0.25, offset=(900, 40))
    corners = [(900, 40), (1197, 40), (900, 337), (1197, 337)]
    with open_slide(path) as slide:
        assert (slide.info.width, slide.info.height) == (900 + 2 * 297, 40 + 2 * 297)
        brightness = slide.read_patches(corners, 150, 0.495).mean(axis=(1, 2, 3))
    assert brightness[[0, 3]] == pytest.approx(GLASS, abs=2)
    assert brightness[[1, 2]].max() < 180
