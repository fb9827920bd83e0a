import numpy as np
import pytest
from PIL import Image

from slidescout_contracts import Raster, Scene, SlideGeometry
from tests.support import pens, sections
from tests.support.pens import detect, field

PINK, VIOLET = (220, 140, 190), (110, 50, 180)


def overview(data, name):
    return np.asarray(Image.open(data / "overviews" / name).convert("RGB"))


def test_drawn_strokes_of_every_colour_are_dropped_and_the_tissue_beside_them_kept(data):
    name, microns, box = pens.CLEAN["tuning"][2]
    clean, rng = pens.clean_overview(data, name, box), np.random.default_rng(0)
    right, whole = sum(pens.tally(clean, microns, pen, rng) for pen in pens.PENS).T
    tissue_kept, ink_on_glass_dropped, _ = right / whole
    assert tissue_kept >= 0.98
    assert ink_on_glass_dropped >= 0.95


@pytest.mark.parametrize(
    ("name", "columns"),
    [("pen_00099.jpg", slice(0, 200)), ("pen_00113.jpg", slice(830, None))],
    ids=["blue", "black"],
)
def test_real_handwriting_is_ink_and_no_tissue(data, name, columns):
    pixels = overview(data, name)[:430]
    tissue, ink = detect(pixels, 25)
    assert not tissue[:, columns][pixels[:, columns, 0] < 200].any()
    assert ink[:, columns][pixels[:, columns, 0] < 120].mean() > 0.99


def test_smooth_violet_cores_of_a_real_tissue_array_are_no_ink(data):
    assert not detect(overview(data, "tma_spots.jpeg"), 16)[1].any()


@pytest.mark.parametrize(("name", "slide", "stain"), [("tumor", "06", 1.3), ("lympho", "04", 1)])
def test_dark_tissue_that_a_pen_touches_is_no_ink(data, name, slide, stain):
    tiles, stroma = (
        sections.small_tiles((data / "kather2016" / each).glob(f"slide{slide}_*"))
        for each in (name, "stroma")
    )
    for shape in sections.SHAPES:
        assert sections.taken_for_ink(shape, tiles, stroma, stain, pen=True) < 0.01


def test_a_smooth_violet_band_is_ink_beside_pink_tissue_but_a_needle_core_when_alone():
    pixels = field()
    pixels[40:65, 30:370] = VIOLET
    assert detect(pixels, 20)[0][40:65, 30:370].all()
    pixels[150:350, 100:300] = PINK
    assert detect(pixels, 20)[1][40:65, 30:370].all()


def test_a_small_violet_nodule_in_tissue_is_kept():
    pixels = field(PINK)
    pixels[200:230, 200:230] = VIOLET
    assert detect(pixels, 20)[0].all()


def test_a_black_border_counts_as_ink_only_where_it_meets_tissue():
    pixels = field()
    pixels[:, :100], pixels[150:250, 100:300] = 0, PINK
    tissue, ink = detect(pixels, 20)
    assert ink[155:245, 95:100].all()
    assert tissue[155:245, 102:300].all()
    assert not ink[:, :85].any()


def test_a_patch_that_is_partly_tissue_and_partly_ink_is_not_sampled():
    ink = np.zeros((10, 40), bool)
    ink[:, 18:22] = True
    scene = Scene(SlideGeometry(400, 100, 0.5), Raster(~ink, 10), 100, ink=Raster(ink, 10))
    assert scene.tiles.values.tolist() == [[True, False, False, True]]
    assert scene.on_tissue(np.array([[80, 0], [90, 0], [220, 0]])).tolist() == [True, False, True]
