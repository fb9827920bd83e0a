import numpy as np
import pytest
import tifffile

from slidescout.registry import Registry
from slidescout.slides.finding import find_slides
from slidescout.slides.scale import choose_mpp
from slidescout.slides.slide import open_slide
from slidescout.slides.writing import encode_tile, write_tiles
from slidescout_contracts import ConfigError, Options, Plugin, SlideError, hookimpl
from slidescout_contracts.reading import Level, Reader, StatedScale
from tests.support.slides import write_slide


@pytest.mark.parametrize("stated", [None, 352.8, 0.00499])
def test_a_slide_with_no_believable_scale_needs_the_users(tmp_path, picture, stated):
    path = write_slide(tmp_path / "s.tif", picture[:300, :300], stated)
    with open_slide(path) as slide, pytest.raises(SlideError, match=r"s\.tif: .*--mpp"):
        slide.read_patches([(0, 0)])
    with open_slide(path, mpp=0.25) as slide:
        assert slide.geometry.mpp == 0.25


def test_the_first_believable_scale_wins():
    stated = [StatedScale(0, 0, "a"), StatedScale(0.25, 0.5, "b"), StatedScale(0.5, 0.5, "c")]
    assert choose_mpp(None, stated) == (0.5, "c")
    assert choose_mpp(0.3, stated)[0] == 0.3


@pytest.mark.parametrize("mpp", [0, -1, 500, float("nan")])
def test_an_absurd_scale_from_the_user_is_refused(path, mpp):
    with pytest.raises(ConfigError, match=r"--mpp .* is not believable"):
        open_slide(path, mpp)


def assert_one_line(finished, path, cause):
    assert finished.status == 1
    (line,) = finished.err.splitlines()
    assert str(path) in line
    assert cause in line


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no such file"), (b"", "empty"), (b"Notes\n", "not a slide")]
)
def test_what_is_no_slide_gets_one_line(cli, tmp_path, content, cause):
    path = tmp_path / "s.svs"
    if content is not None:
        path.write_bytes(content)
    assert_one_line(cli("info", path), path, cause)


@pytest.mark.parametrize("kept", [0.0001, 0.3, 0.9, 0.999])
def test_a_truncated_slide_gets_one_line(cli, path, kept):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    assert_one_line(cli("info", path), path, "truncated")


def test_a_slide_cut_exactly_after_a_level_is_truncated_too(cli, path):
    with tifffile.TiffFile(path) as tiff:
        end = tiff.pages[1].offset
    path.write_bytes(path.read_bytes()[:end])
    assert_one_line(cli("info", path), path, "truncated")


@pytest.mark.parametrize("kept", [0.3, 0.8])
def test_a_truncated_real_slide_gets_one_line(cli, data, tmp_path, kept):
    whole = (data / "slides" / "CMU-1-Small-Region.svs").read_bytes()
    path = tmp_path / "cut.svs"
    path.write_bytes(whole[: int(len(whole) * kept)])
    assert_one_line(cli("info", path), path, "truncated")


def test_a_header_that_claims_gigantic_tiles_gets_one_line(cli, path):
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages[0].tags["TileWidth"].overwrite(1 << 24)
    assert_one_line(cli("info", path), path, "damaged")


def test_a_slide_over_the_size_limit_gets_one_line(cli, tmp_path):
    path = write_tiles(tmp_path / "s.tif", [(1 << 20, 256)], [[b"tile"] * 4096], 0.5)
    assert_one_line(cli("info", path), path, "limit of 1,000,000 px")


def test_a_picture_over_the_size_limit_is_refused_before_it_is_decoded(cli, tmp_path):
    small = encode_tile(np.zeros((256, 256, 3), np.uint8), 90)
    path = tmp_path / "s.jpg"
    path.write_bytes(small.replace(b"\x08\x01\x00\x01\x00", b"\x08\xf0\x00\xf0\x00", 1))
    assert_one_line(cli("info", path), path, "limit of 250,000,000")


class ArrayFile:
    """Both the file and its only plane."""

    reader, tile, bounds_origin = "npy", None, (0, 0)
    scales = (StatedScale(0.5, 0.5, "convention"),)

    def __init__(self, pixels):
        self.pixels = pixels
        self.level = Level(pixels.shape[1], pixels.shape[0], 1.0)
        self.levels, self.planes = [self.level], [self]

    def read(self, x, y, width, height):
        return self.pixels[y : y + height, x : x + width]

    def close(self):
        pass


class ArrayReader(Reader):
    suffixes = (".npy",)

    def open(self, path):
        return ArrayFile(np.load(path)) if path.suffix == ".npy" else None

    @hookimpl
    def register_readers(self):
        yield Plugin("npy", Options, lambda _: self)


def test_a_plugin_can_add_a_format(path, picture):
    registry = Registry.installed()
    registry.add(ArrayReader(), "test")
    np.save(path.with_name("array.npy"), picture)
    array, tiff = find_slides([path.parent], registry)
    with open_slide(array, registry=registry) as slide:
        assert (slide.read_patches([(10, 20)])[0] == picture[20:244, 10:234]).all()
        assert slide.overview().values.mean() == pytest.approx(picture.mean(), abs=1)
    with open_slide(tiff, registry=registry) as slide:
        assert slide.info.reader == "jpeg-tiles"
