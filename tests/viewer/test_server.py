import io
import json
import re
import shutil
import signal
import subprocess
import sys
from urllib.parse import quote, urlsplit

import numpy as np
import openslide
import psutil
import pytest
from PIL import Image

from slidescout.slides.slide import open_slide
from slidescout.viewer.tiles import Tile, TissueTiles
from tests.support.slides import corrupt_tile, texture, write_slide
from tests.support.viewing import get, viewing


@pytest.fixture(scope="module")
def url(marked):
    with viewing(marked.out) as url:
        yield url


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content))).astype(int)


def trouble(folder, *slides):
    with viewing(folder, slides) as url:
        return json.loads(get(f"{url}slides/far")[1])["trouble"]


def test_the_command_listens_on_this_machine_alone_and_stops_cleanly(marked):
    command = [sys.executable, "-m", "slidescout", "view", marked.out, "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]
            sockets = psutil.Process(process.pid).net_connections()
            assert [each.laddr.ip for each in sockets] == ["127.0.0.1"]
            assert get(url)[0] == 200
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_a_wrong_call_gets_one_line(cli, marked, url, tmp_path):
    for arguments, cause in [
        ([tmp_path], "holds no results"),
        ([marked.out, "--slides", tmp_path / "absent"], "is not a folder"),
        ([marked.out, "--port", urlsplit(url).port], "another --port"),
    ]:
        finished = cli("view", *arguments)
        assert (finished.status, finished.err.count("\n")) == (2, 1)
        assert cause in finished.err


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9000", 200), ("127.0.0.1", 200), ("other.test", 403), ("localhost.test:80", 403)],
)
def test_only_a_local_host_name_is_answered(url, host, status):
    assert get(url, Host=host)[0] == status


def test_an_address_without_the_secret_is_refused(url):
    root = url.rsplit("/", 2)[0]
    for path in ("/", "/slides/far", "/wrong/slides/far", "/%C3%A9/"):
        status, body = get(root + path)
        assert (status, b"whole address" in body) == (403, True)


@pytest.mark.parametrize(
    "path",
    [
        "far/result.json",
        "slides/far/result.json",
        "slides/../slides/far",
        f"slides/{quote('../results/far', safe='')}",
        "slides/absent",
        "slides/far/layers/absent/0/0/0",
        "slides/far/tissue/0/47/0",
        "slides/far/tissue/99/0/0",
        "absent.js",
    ],
)
def test_nothing_but_the_runs_slides_and_results_is_served(url, path):
    assert get(url + path)[0] == 404


@pytest.mark.parametrize("level", range(5))
def test_a_tile_shows_what_openslide_reads_there(tmp_path, level):
    path = write_slide(tmp_path / "a.tiff", texture(2100, 1300, grain=96))
    tile = Tile(level, 1700 >> (8 + level), 1100 >> (8 + level))
    with open_slide(path) as slide, openslide.OpenSlide(path) as reference:
        shown = pixels(TissueTiles(slide).jpeg(tile))
        left, top = map(int, tile.corner)
        size = [min(256, length >> level) << level for length in (2100 - left, 1300 - top)]
        expected = np.asarray(reference.read_region((left, top), 0, size).reduce(2**level))
    height, width = expected.shape[:2]
    assert np.abs(shown[:height, :width] - expected[..., :3]).mean() < 4


def test_a_corrupt_tile_is_hatched_so_that_it_is_not_taken_for_glass(tmp_path):
    path = write_slide(tmp_path / "a.tiff", texture(1100, 1100))
    corrupt_tile(path, 1, 1)
    with open_slide(path) as slide:
        shown = pixels(TissueTiles(slide).jpeg(Tile(0, 1, 1)))
    assert shown.max() < 220
    assert np.ptp(shown, axis=2).max() < 3


def test_a_moved_slide_is_told_of_and_found_again_in_its_new_folder(moved, marked):
    assert re.search(r"far.tiff: the slide is no longer there.*--slides", trouble(moved))
    assert trouble(moved, marked.slide.parents[1]) is None


def test_another_slide_of_the_same_name_is_never_shown(moved, painted, tmp_path):
    shutil.copy(painted.slide, tmp_path / "far.tiff")
    assert "is not the slide that was analysed" in trouble(moved, tmp_path)
    with viewing(moved, [tmp_path]) as url:
        assert get(f"{url}slides/far/tissue/0/0/0")[0] == 409


def test_a_damaged_result_gets_a_message(moved):
    (moved / "overlays.npz").write_text("damaged")
    with viewing(moved) as url:
        status, body = get(f"{url}slides/far")
    assert (status, b"overlays.npz: is missing or damaged" in body) == (409, True)
