import threading
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slidescout.slides import sweep
from slidescout.slides.resampling import planes_for
from slidescout.slides.slide import open_slide
from slidescout.slides.streaming import stream_plane
from slidescout_contracts import SlideError
from slidescout_contracts.reading import Level
from tests.support.slides import corrupt_tile


class CountingPlane:
    """Red is a pixel's x and green its y, modulo 251."""

    reader, tile = "counting", (256, 256)

    def __init__(self, width, height, downsample=1.0):
        self.level = Level(width, height, downsample)
        self.reads = []

    def read(self, x, y, width, height):
        self.reads.append((x, y))
        pixels = np.zeros((height, width, 3), np.uint8)
        pixels[..., 0] = np.arange(x, x + width) % 251
        pixels[..., 1] = np.arange(y, y + height)[:, None] % 251
        return pixels


def shuffled_grid(width, height, step):
    xy = np.mgrid[0:width:step, 0:height:step].reshape(2, -1).T
    return np.random.default_rng(0).permutation(xy)


@pytest.mark.parametrize(("batch_size", "threads"), [(1, 1), (4, 3), (7, 2), (50, 8), (1000, 2)])
def test_each_patch_comes_once_and_each_tile_is_decoded_once(batch_size, threads):
    plane, xy = CountingPlane(3000, 2000), shuffled_grid(2776, 1776, 112)
    rows = []
    for batch in stream_plane(plane, xy, 224, 224, batch_size, threads):
        assert len(batch.rows) == min(batch_size, len(xy) - len(rows))
        assert (batch.patches[:, 0, 0, :2] == xy[batch.rows] % 251).all()
        assert (batch.patches[:, -1, -1, :2] == (xy[batch.rows] + 223) % 251).all()
        rows.extend(batch.rows)
    assert sorted(rows) == list(range(len(xy)))
    assert set(Counter(plane.reads).values()) == {1}


@given(
    size=st.tuples(st.integers(1, 700), st.integers(1, 700)),
    tile=st.none() | st.tuples(st.sampled_from([15, 16, 37, 64, 240]), st.integers(8, 256)),
    downsample=st.sampled_from([1, 2, 4.0003]),
    grain=st.sampled_from([7, 16]),
    cells=st.lists(st.tuples(st.integers(-15, 60), st.integers(-15, 60)), max_size=40),
    side=st.integers(1, 12),
    threads=st.integers(1, 4),
)
def test_a_patch_holds_the_pixels_at_its_place_whatever_the_tiles(
    size, tile, downsample, grain, cells, side, threads
):
    plane, side = CountingPlane(*size, downsample), side * grain
    plane.tile = tile
    corners = np.reshape(cells, (-1, 2)).astype(int) * grain
    rows = []
    for batch in stream_plane(plane, corners * downsample, side * downsample, side, 3, threads):
        for (left, top), patch in zip(corners[batch.rows], batch.patches, strict=True):
            y, x = np.mgrid[top : top + side, left : left + side]
            inside = (x >= 0) & (y >= 0) & (x < size[0]) & (y < size[1])
            expected = np.where(inside[..., None], np.dstack([x, y, 0 * x]) % 251, 255)
            assert (patch == expected).all()
        rows.extend(batch.rows)
    assert sorted(rows) == list(range(len(corners)))


def test_patches_are_flagged_as_they_are_read():
    xy = shuffled_grid(2000, 1000, 100)
    plane, flag = CountingPlane(2100, 1100), lambda patch: patch[0, 0, 0] > 125
    for batch in stream_plane(plane, xy, 100, 100, 7, threads=2, flag=flag):
        assert (batch.flagged == (xy[batch.rows, 0] % 251 > 125)).all()


def test_a_fault_in_a_reader_reaches_the_caller_while_other_threads_wait_for_its_tiles():
    plane = CountingPlane(5000, 5000)
    read = plane.read
    plane.read = lambda x, y, *size: 1 / 0 if (x, y) == (512, 512) else read(x, y, *size)
    with pytest.raises(ZeroDivisionError):
        list(stream_plane(plane, shuffled_grid(4700, 4700, 112), 224, 224, 64, threads=8))


def test_scattered_patches_are_read_in_file_order():
    plane = CountingPlane(5120, 5120)
    list(stream_plane(plane, shuffled_grid(5120, 5120, 1024), 100, 100, 4, threads=1))
    assert plane.reads == sorted(plane.reads, key=lambda corner: corner[::-1])


def test_memory_follows_the_budget_and_not_the_slide(monkeypatch):
    monkeypatch.setattr(sweep, "_BAND_BYTES", 8 << 20)
    plane, xy = CountingPlane(100_000, 1000), shuffled_grid(99_000, 700, 224)
    tracemalloc.start()
    for batch in stream_plane(plane, xy, 224, 224, 8, threads=1):
        assert (batch.patches[:, -1, -1, :2] == (xy[batch.rows] + 223) % 251).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 35e6, "one row of tiles alone is 77 MB"


def test_an_abandoned_stream_stops_reading():
    plane, before = CountingPlane(50_000, 50_000), set(threading.enumerate())
    for _ in stream_plane(plane, shuffled_grid(50_000, 50_000, 256), 224, 224, 8, threads=2):
        break
    assert set(threading.enumerate()) <= before
    assert len(plane.reads) < 100


@pytest.mark.parametrize(("wanted", "chosen"), [(0.5, 1), (3.5, 1), (4, 4.0003), (100, 16.01)])
def test_a_level_that_is_a_hair_too_coarse_is_still_chosen(wanted, chosen):
    planes = [CountingPlane(1, 1, downsample) for downsample in (1, 4.0003, 16.01)]
    assert planes_for(planes, wanted)[0].level.downsample == chosen


def test_a_corrupt_tile_spoils_only_the_patches_on_it(path, reader):
    corrupt_tile(path, column=2, row=1)
    xy = shuffled_grid(1300, 900, 150)
    on_it = ((xy + 150 > (512, 256)) & (xy < (768, 512))).all(axis=1)
    with open_slide(path) as slide:
        assert slide.info.reader == reader
        for batch in slide.stream(xy, 150, 0.5, 8):
            assert (batch.readable == ~on_it[batch.rows]).all()
        with pytest.raises(SlideError, match=r"slide\.tif: the patch at \(600, 300\)"):
            slide.read_patches([(0, 0), (600, 300)])
