import numpy as np
import pytest
from PIL import Image

from tests.support import pens
from tests.support.pens import GLASS, field

PINK, PALE, DARK = (220, 140, 190), (238, 225, 236), (70, 30, 95)


def detect(pixels, method="colour", microns=8.0, **options):
    return pens.detect(pixels, microns, method, **options)[0]


@pytest.mark.parametrize("colour", [GLASS, (256, 256, 256), (218, 212, 220), (244, 240, 228)])
def test_bare_glass_of_any_cast_has_no_tissue(colour):
    assert not detect(field(colour)).any()


@pytest.mark.parametrize("glass", [GLASS, (256, 256, 256)])
def test_pale_tissue_is_kept_beside_dark(glass):
    pixels = field(glass)
    pixels[50:350, 50:150], pixels[50:350, 250:350] = DARK, PALE
    mask = detect(pixels)
    assert mask[50:350, 50:150].all()
    assert mask[50:350, 250:350].all()
    assert mask.sum() == 2 * 300 * 100


def test_an_image_that_is_all_tissue_is_all_kept():
    pixels = field(PALE)
    pixels[:, :200] = DARK
    assert detect(pixels).all()


@pytest.mark.parametrize("microns", [4, 16])
def test_areas_are_in_square_millimetres_at_any_scale(microns):
    pixels = field(shape=(600, 600))

    def square(corner, side):
        return (slice(corner // microns, (corner + side) // microns),) * 2

    dust, fragment, section, lumen = map(
        square, (0, 320, 800, 1120), (48, 112, 1200, 480), strict=True
    )
    pixels[dust] = pixels[fragment] = pixels[section] = PINK
    pixels[lumen] = GLASS
    mask = detect(pixels, microns=microns)
    assert not mask[dust].any()
    assert mask[fragment].all()
    assert mask[lumen].all()
    assert detect(pixels, microns=microns, max_hole_mm2=0.2)[lumen].mean() < 0.1


@pytest.mark.parametrize("ink", [(0, 0, 0), (55, 40, 60), (40, 130, 90), (40, 80, 180)])
def test_pen_and_black_borders_are_dropped(ink):
    pixels = field()
    pixels[100:300, 100:300] = PINK
    pixels[:, :40] = ink
    mask = detect(pixels)
    assert mask[100:300, 100:300].all()
    assert not mask[:, :90].any()


def test_green_is_kept_when_pen_is_not_dropped():
    assert detect(field((40, 130, 90)), drop_pen=False).all()


def test_a_large_overview_keeps_its_far_corner_in_place():
    pixels = field(shape=(1601, 2001))
    pixels[1500:1580, 1900:1980] = PINK
    rows, columns = np.nonzero(detect(pixels))
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (1500, 1579, 1900, 1979)


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("tumor", 0.99, 1), ("stroma", 0.99, 1), ("adipose", 0.9, 1), ("empty", 0, 0.05)],
)
def test_real_tissue_is_kept_fat_included(data, name, least, most):
    files = sorted((data / "kather2016" / name).iterdir())[::4][:144]
    tiles = np.array([Image.open(file).resize((9, 9), Image.Resampling.BOX) for file in files])
    pixels = field()
    pixels[100:208, 100:208] = tiles.reshape(12, 12, 9, 9, 3).swapaxes(1, 2).reshape(108, 108, 3)
    assert least <= detect(pixels)[100:208, 100:208].mean() <= most


def test_a_coverslip_edge_is_no_tissue():
    pixels = field()
    pixels[20:26], pixels[:, 370:374] = (150, 145, 157), (205, 200, 208)
    assert not detect(pixels).any()


def test_a_net_of_membranes_too_faint_to_show_a_colour_is_fat():
    pixels = field()
    pixels[100:300:6, 100:300] = pixels[100:300, 100:300:6] = (230, 226, 229)
    assert detect(pixels, microns=12)[110:290, 110:290].all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (3, 2), (40, 5)])
@pytest.mark.parametrize("microns", [0.5, 8, 100])
def test_the_smallest_images_of_tissue_are_kept(shape, microns):
    assert detect(field(PINK, shape), microns=microns).all()


def test_brightness_calls_a_mean_above_230_background():
    pixels = np.array([[(230, 230, 230), (230, 230, 231), (255, 180, 255), (0, 0, 0)]], np.uint8)
    assert detect(pixels, "brightness").tolist() == [[True, False, True, True]]
