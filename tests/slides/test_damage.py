"""Damage is counted or refused. It never passes for glass or tissue."""

import numpy as np
import pytest

import slidescout
from slidescout.slides.slide import open_slide
from slidescout.slides.writing import encode_tile, write_tiles
from slidescout_contracts import SlideError
from tests.support.formats import WRITERS
from tests.support.painted import paint
from tests.support.scenes import GLASS
from tests.support.slides import corrupt_tile, texture

PICTURE = texture(800, 600)
GRID = np.mgrid[0:768:256, 0:512:256].reshape(2, -1).T


def unreadable_corners(path, shrink=1):
    with open_slide(path) as slide:
        (batch,) = slide.stream(GRID, 256 // shrink, 0.5 * shrink, len(GRID))
    return GRID[batch.rows[~batch.readable]].tolist()


@pytest.mark.parametrize("kept", [0.002, 0.5, 0.98])
@pytest.mark.parametrize("name", [name for name in WRITERS if "j2k" not in name])
def test_a_truncated_file_of_any_format_is_refused(tmp_path, name, kept):
    path = WRITERS[name](tmp_path / name, PICTURE[:300, :300], 0.5, 2)
    path.write_bytes(path.read_bytes()[: max(200, int(path.stat().st_size * kept))])
    with pytest.raises(SlideError, match="truncated"):
        open_slide(path)


def test_a_dicom_series_with_one_truncated_level_is_refused_by_that_files_name(tmp_path):
    path = WRITERS["dicom"](tmp_path / "series", PICTURE, 0.5, 2)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(SlideError, match=r"level0\.dcm: the file is truncated"):
        open_slide(path.with_name("level1.dcm"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"H\0\6\0UL", b"H\0\6\0FL", "file is truncated or damaged"),
        (b"H\0\3\3UL", b"H\0\3\3SH", "file is truncated or damaged"),
        (b"US\2\0\0\1", b"US\2\0\0\xff", "pieces of over 8,192"),
    ],
    ids=["a width that is no whole number", "a count that is text", "gigantic frames"],
)
def test_a_dicom_header_with_senseless_sizes_is_refused(tmp_path, old, new, cause):
    path = WRITERS["dicom-ybr-full"](tmp_path / "series", PICTURE[:40, :48])
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(SlideError, match=cause):
        open_slide(path)


def test_padding_after_a_dicom_files_frames_is_no_damage(tmp_path):
    path = WRITERS["dicom"](tmp_path / "series", PICTURE)
    path.write_bytes(path.read_bytes() + b"\xfc\xff\xfc\xffOB\0\0\2\0\0\0\0\0")
    assert unreadable_corners(path) == []


@pytest.mark.parametrize("name", ["jpeg.svs", "j2k-rgb.svs", "philips.tiff", "webp.ome.tif"])
def test_a_corrupt_first_tile_costs_only_itself(tmp_path, name):
    path = WRITERS[name](tmp_path / name, PICTURE)
    corrupt_tile(path, column=0, row=0)
    assert unreadable_corners(path) == [[0, 0]]
    with open_slide(path) as slide:
        assert slide.info.reader != "openslide"


@pytest.mark.parametrize("shrink", [1, 2, 8])
@pytest.mark.parametrize("part", [(0.5, 1), (0.4, 0.6)])
def test_a_jpeg_tile_that_decodes_with_only_a_warning_is_unreadable(tmp_path, part, shrink):
    path = WRITERS["jpeg.svs"](tmp_path / "s.svs", PICTURE)
    corrupt_tile(path, column=1, row=1, part=part)
    assert unreadable_corners(path, shrink) == [[256, 256]]


def test_a_jpeg_2000_tile_whose_end_was_never_written_is_unreadable(tmp_path):
    path = WRITERS["j2k-rgb.svs"](tmp_path / "s.svs", PICTURE)
    corrupt_tile(path, column=1, row=1, part=(0.5, 1))
    assert unreadable_corners(path) == [[256, 256]]


def test_a_file_that_is_cut_short_while_it_is_open_gives_no_white_patches(tmp_path):
    path = WRITERS["raw.tif"](tmp_path / "s.tif", PICTURE)
    with open_slide(path) as slide:
        path.write_bytes(path.read_bytes()[:1000])
        (batch,) = slide.stream(GRID, 256, 0.5, len(GRID))
    assert not batch.readable.any()


def test_a_reduced_level_with_a_hole_over_scanned_tiles_is_not_used(tmp_path):
    dark = encode_tile(np.full((256, 256, 3), 50, np.uint8), 90)
    sizes, tiles = [(2048, 1024), (512, 256)], [[dark] * 32, [dark, b""]]
    with open_slide(write_tiles(tmp_path / "s.tif", sizes, tiles, 0.5)) as slide:
        assert np.median(slide.read_patches([(1200, 200)], 64, 2.0)) == 50


def analyse(path, painted):
    methods = {"sampler": {"name": "grid"}, "tissue": {"name": "brightness"}}
    return slidescout.analyse(path, model=str(painted.model), **methods).record


def test_a_run_counts_the_patches_on_a_corrupt_tile_and_fails_if_there_are_many(painted, tmp_path):
    path = paint(tmp_path / "s.tif", np.tile(painted.layout, (2, 1)))
    tissue = 2 * (painted.layout != GLASS).sum()
    corrupt_tile(path, column=1, row=1)
    record = analyse(path, painted)
    assert (record.patches, record.unreadable_patches) == (tissue - 64, 64)
    corrupt_tile(path, column=2, row=1)
    with pytest.raises(SlideError, match=f"128 of {tissue:,} patches cannot be read"):
        analyse(path, painted)


def test_a_run_gives_the_same_results_with_its_overview_level_corrupt(painted, tmp_path):
    path = paint(tmp_path / "s.tif", np.pad(painted.layout, ((0, 0), (0, 30)), "edge"))
    sound = analyse(path, painted)
    corrupt_tile(path, column=0, row=0, level=1, part=(0.4, 0.6))
    damaged, area = analyse(path, painted), 70 * 32 * 34 * 32
    assert damaged.quality.overview_damage == pytest.approx(1024**2 / area, rel=0.02)
    assert (damaged.patches, damaged.results) == (sound.patches, sound.results)
