import numpy as np
import pytest

from slidescout.slides.slide import open_slide
from slidescout.slides.writing import encode_tile, level_sizes, write_tiles
from slidescout_contracts import SlideError
from tests.support.slides import corrupt_tile, write_slide


@pytest.fixture(scope="module")
def marked():
    """Glass, with a dark square centred on (4900, 1150), in the far corner."""
    pixels = np.full((1303, 5101, 3), 240, np.uint8)
    pixels[1070:1230, 4820:4980] = 20
    return pixels


def marker_centre(overview):
    return overview.centres(overview.values[..., 1] < 130).mean(axis=0)


@pytest.mark.parametrize("levels", [None, 1])
def test_a_marker_in_the_far_corner_does_not_drift(tmp_path, marked, levels, reader):
    with open_slide(write_slide(tmp_path / "s.tif", marked, 1.0, levels=levels)) as slide:
        overview = slide.overview()
    assert marker_centre(overview) == pytest.approx((4900, 1150), abs=overview.cell)
    covered = np.array(overview.values.shape[:2]) * overview.cell
    assert covered - overview.cell / 2 == pytest.approx((1303, 5101), abs=overview.cell / 2)


@pytest.mark.parametrize(("width", "finest", "coarsest"), [(40_000, 7.5, 16), (300, 0.25, 0.5)])
def test_the_scale_suits_the_slide(tmp_path, width, finest, coarsest):
    glass = encode_tile(np.full((256, 256, 3), 240, np.uint8), 90)
    sizes = level_sizes(width, 256)
    tiles = [[glass] * -(-level_width // 256) for level_width, _ in sizes]
    with open_slide(write_tiles(tmp_path / "s.tif", sizes, tiles, 0.25)) as slide:
        assert finest <= slide.overview().cell * 0.25 <= coarsest


def test_a_corrupt_tile_of_a_reduced_level_is_redrawn_from_a_finer_one(tmp_path, marked):
    path = write_slide(tmp_path / "s.tif", marked, 1.0)
    corrupt_tile(path, column=1, row=0, level=2)
    with open_slide(path) as slide:
        overview = slide.overview()
    assert marker_centre(overview) == pytest.approx((4900, 1150), abs=overview.cell)
    assert (overview.at(np.array([[4400.0, 400.0]])) == 240).all()


def test_what_no_level_can_show_is_not_taken_for_glass(tmp_path):
    path = write_slide(tmp_path / "s.tif", np.full((768, 768, 3), 240, np.uint8))
    corrupt_tile(path, column=1, row=1)
    with open_slide(path) as slide:
        lost, beside = slide.overview().at(np.array([[384.0, 384.0], [200.0, 384.0]]))
    assert np.ptp(lost) > 30
    assert (beside == 240).all()


def test_a_fluorescence_slide_is_refused(data):
    with open_slide(data / "slides" / "test3-TRITC 2 (560).ndpi") as slide:
        assert slide.info.mpp == pytest.approx(0.228, abs=0.001)
        with pytest.raises(SlideError, match="not a brightfield slide"):
            slide.overview()


def test_a_wide_black_border_is_not_taken_for_fluorescence(tmp_path, picture):
    framed = np.pad(picture[:300, :300], ((300, 300), (300, 300), (0, 0)))
    framed[300:400, 300:600] = 240
    with open_slide(write_slide(tmp_path / "s.tif", framed)) as slide:
        assert np.median(slide.overview().values) < 5
