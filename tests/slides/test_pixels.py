import numpy as np
import openslide
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from slidescout.slides.slide import open_slide
from slidescout.slides.writing import encode_tile, write_tiles
from slidescout_contracts import ConfigError
from tests.support.formats import WRITERS, jpeg, write_philips
from tests.support.slides import texture, write_slide


def by_openslide(path, xy, side, size_px=None):
    patches = []
    with openslide.OpenSlide(path) as slide:
        for corner in np.asarray(xy).tolist():
            glass = Image.new("RGBA", (side, side), "white")
            region = Image.alpha_composite(glass, slide.read_region(corner, 0, (side, side)))
            patches.append(region.convert("RGB").resize((size_px or side,) * 2))
    return np.array(patches, int)


def assert_level_0_matches_openslide(path, reader="jpeg-tiles", within=1, examples=15):
    with open_slide(path, 0.5) as slide:
        assert slide.reader_used(64, 0.5) == reader
        x, y = (st.integers(-300, end + 50) for end in (slide.info.width, slide.info.height))

        @settings(max_examples=examples)
        @given(st.lists(st.tuples(x, y), min_size=1, max_size=4), st.integers(1, 300))
        def check(xy, side):
            ours = slide.read_patches(xy, side, 0.5)
            assert np.abs(ours - by_openslide(path, xy, side)).max() <= within

        check()


def test_ycbcr_tiles_match_openslide_anywhere_on_or_off_the_slide(path):
    assert_level_0_matches_openslide(path)


def test_real_rgb_tiles_with_shared_tables_match_openslide(data):
    assert_level_0_matches_openslide(data / "slides" / "CMU-1-Small-Region.svs")


def test_real_jpeg_2000_tiles_match_openslide(data):
    path = data / "slides" / "tcga-cr-7395-01a-01-ts1.svs"
    assert_level_0_matches_openslide(path, "jpeg2000-tiles", within=0, examples=6)


def test_ycbcr_jpeg_2000_tiles_match_openslide(tmp_path, picture):
    path = WRITERS["j2k-ycbcr.svs"](tmp_path / "s.svs", picture[:500, :600])
    assert_level_0_matches_openslide(path, "jpeg2000-tiles", examples=6)


def test_a_sparse_philips_slide_matches_openslide(tmp_path, picture):
    def some_are_unscanned(tile):
        return jpeg(tile) if int(tile.sum()) % 3 else b""

    path = write_philips(tmp_path / "s.tiff", picture, levels=2, encode=some_are_unscanned)
    assert_level_0_matches_openslide(path)


@pytest.mark.parametrize("slide_mpp", [0.499, 0.46, 0.35, 0.2527, 0.243, 0.125, 1.0])
def test_any_scale_gives_the_picture_that_pillow_resamples(tmp_path, slide_mpp, reader):
    path = write_slide(tmp_path / "s.tif", texture(1300, 1100, grain=24), slide_mpp)
    xy = [(0, 0), (333, 251), (600, 404)]
    with open_slide(path) as slide:
        assert slide.reader_used(150, 0.495) == reader
        ours = slide.read_patches(xy, 150, 0.495)
    expected = by_openslide(path, xy, round(150 * 0.495 / slide_mpp), 150)
    assert np.abs(ours - expected).mean() < 3


def test_stripes_too_fine_for_the_patch_fade_rather_than_alias(tmp_path):
    stripes = np.zeros((512, 512, 3), np.uint8)
    stripes[:, ::2] = 255
    with open_slide(write_slide(tmp_path / "s.tif", stripes, 0.28)) as slide:
        assert slide.read_patches([(0, 0)], 224, 0.5).std() < 20


def test_an_unscanned_tile_is_white(tmp_path, reader):
    dark = encode_tile(np.full((256, 256, 3), 50, np.uint8), 90)
    path = write_tiles(tmp_path / "s.tif", [(512, 256)], [[dark, b""]], 0.5)
    with open_slide(path) as slide:
        (patch,) = slide.read_patches([(206, 0)], 100, 0.5)
    assert (patch[:, :50] == 50).all()
    assert (patch[:, 50:] == 255).all()


def test_a_tile_missing_from_a_reduced_aperio_level_is_redrawn_from_below(tmp_path):
    dark = encode_tile(np.full((256, 256, 3), 50, np.uint8), 90)
    sizes, tiles = [(2048, 1024), (512, 256)], [[dark] * 32, [dark, b""]]
    path = write_tiles(tmp_path / "s.svs", sizes, tiles, None, "Aperio Image Library|MPP = 0.5")
    with open_slide(path) as slide:
        assert np.median(slide.read_patches([(1200, 200)], 64, 2.0)) == 50


def test_no_places_give_no_patches(path):
    with open_slide(path) as slide:
        assert slide.read_patches([]).shape == (0, 224, 224, 3)


@pytest.mark.parametrize(
    "arguments", [([1, 2],), ([[1, 2, 3]],), ([[np.nan, 0]],), ([[0, 0]], 0), ([[0, 0]], 224, -1)]
)
def test_a_senseless_request_is_refused(path, arguments):
    with open_slide(path) as slide, pytest.raises(ConfigError):
        slide.read_patches(*arguments)
