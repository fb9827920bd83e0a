import errno
import shutil
import threading
from pathlib import Path

import pytest

from slidescout.cohorts.own_files import OwnFiles
from tests.support.runs import essence, statuses, strip, strips


@pytest.fixture
def slides(tmp_path):
    return strips(tmp_path / "slides", "ab")


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("summary.csv", 2),
        ("a/result.json", 2),
        ("a", 2),
        ("a/heatmap.png", 1),
        ("x/result.json", 0),
    ],
)
def test_a_file_that_we_did_not_write_outlives_overwrite(run, slides, out, name, status):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text('{"mine": 1}')
    finished = run(*slides, "--overwrite")
    assert (finished.status, (out / name).read_text()) == (status, '{"mine": 1}')
    assert not status or f"{out / name}: is in the way" in finished.err
    assert status == 2 or statuses(out)["b"] == "ok"


def test_a_result_that_was_edited_is_the_editors(run, slides, out):
    run(slides[0])
    mine = [out / "a" / "roi.geojson", out / "a" / ".partial-0123abcd.csv"]
    for path in mine:
        path.write_text("corrected in QuPath")
    assert run(slides[0]).status == 0
    assert run(slides[0], "--seed", 1, "--overwrite").status == 1
    assert run(slides[0], "--set", "aggregators=[heatmap]", "--overwrite").status == 0
    assert {path.read_text() for path in mine} == {"corrected in QuPath"}
    assert not (out / "a" / "class_map.png").exists()


def test_slides_named_like_our_files_get_folders_of_their_own(run, out, tmp_path):
    assert run(*strips(tmp_path, ["summary.csv", "index.html", ".slidescout"])).status == 0
    assert statuses(out) == {"summary.csv_": "ok", "index.html_": "ok", ".slidescout_": "ok"}


def test_a_copy_of_a_slides_folder_is_not_counted_twice(run, slides, out):
    run(slides[0])
    shutil.copytree(out / "a", out / "a copy")
    run(slides[0])
    assert (out / "summary.csv").read_text().count("\na,") == 1


@pytest.mark.parametrize("pattern", ["", "*", "**/*"])
def test_results_among_the_slides_never_become_input(run, tmp_path, pattern):
    folder = strip(tmp_path / "slides" / "a.tiff").parent
    run(folder, "--out", folder)
    assert "0 done, 1 skipped as finished, 0 failed" in run(folder / pattern, "--out", folder).out


def test_the_partial_file_of_a_live_run_is_left_alone(out, monkeypatch):
    def tidy():
        with OwnFiles(out).held():
            pass

    def write_and_dawdle(path, content):
        write(path, content)
        other.start()
        other.join(0.3)
        assert other.is_alive()

    other, write, files = threading.Thread(target=tidy), Path.write_bytes, OwnFiles(out)
    monkeypatch.setattr(Path, "write_bytes", write_and_dawdle)
    with files.held():
        files.write({"summary.csv": b"whole"}, alone=True)
    other.join()
    assert (out / "summary.csv").read_bytes() == b"whole"


def test_a_full_disk_stops_the_run_and_costs_no_result(run, slides, out, monkeypatch):
    def write_unless_a_picture(path, content):
        write(path, content[:9] if path.suffix == ".png" else content)
        if path.suffix == ".png":
            raise OSError(errno.ENOSPC, "No space left on device")

    run(*slides)
    before, write = essence(out), Path.write_bytes
    monkeypatch.setattr(Path, "write_bytes", write_unless_a_picture)
    finished = run(*slides, "--seed", 1, "--overwrite")
    (line,) = finished.err.splitlines()
    assert (finished.status, essence(out)) == (1, before)
    assert f"{out}: the disk is full" in line
