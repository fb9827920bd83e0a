import json
import shutil
from pathlib import Path

import pytest

from slidescout.engine import fingerprints
from slidescout.engine.fingerprints import slide_fingerprint
from tests.support.annotations import write_asap
from tests.support.models import add_graph, colour_model
from tests.support.painted import COLOURS, MPP, PATCH_PX, ROLES
from tests.support.runs import essence, result, statuses, strip, strips

SKIPPED = "1 skipped"


@pytest.fixture
def slide(tmp_path):
    return strip(tmp_path / "slides" / "a.tiff")


def test_a_finished_slide_is_skipped_even_after_it_and_the_model_have_moved(
    run, slide, painted, out, tmp_path
):
    run(slide)
    moved, model = shutil.move(slide, tmp_path), shutil.copytree(painted.model, tmp_path / "copy")
    finished = run(moved, "--model", model, "--device", "cpu", "--set", "classifier.batch_size=3")
    assert SKIPPED in finished.out
    assert result(out / "a")["slide"]["path"] == str(moved)


@pytest.mark.parametrize("changed", ["slide", "model", "precision", "annotations", "mask", "seed"])
def test_a_result_of_other_inputs_is_neither_taken_nor_replaced(run, slide, out, tmp_path, changed):
    def outline(name, width):
        return write_asap(tmp_path / name, ("_0", [(0, 0), (width, 0), (width, 90), (0, 90)]))

    model = colour_model(tmp_path / "model", COLOURS, ROLES, PATCH_PX, MPP)
    outline("notes.xml", 500), outline("mask.xml", 500)
    call = [slide, "--model", model, "--set", "aggregators=[heatmap]"]
    call += ["--annotations", tmp_path / "notes.xml", "--mask", tmp_path / "mask.xml"]
    assert run(*call).status == 0
    before = essence(out)
    {
        "slide": lambda: strip(slide, seed=1),
        "model": lambda: colour_model(model, COLOURS | {"other": (9, 9, 9)}, ROLES, PATCH_PX, MPP),
        "precision": lambda: (add_graph(model, "int8"), call.extend(["--precision", "int8"])),
        "annotations": lambda: outline("notes.xml", 400),
        "mask": lambda: outline("mask.xml", 400),
        "seed": lambda: call.extend(["--seed", 1]),
    }[changed]()
    refused = run(*call)
    assert (refused.status, essence(out)) == (2, before)
    assert f"differ in {changed}." in refused.err
    assert SKIPPED not in run(*call, "--overwrite").out
    assert SKIPPED in run(*call, "--overwrite").out


def test_a_file_that_an_option_names_counts_by_its_content(run, slide, tmp_path, trouble):
    def run_with(name, content):
        (tmp_path / name).write_text(content)
        return run(slide, "--set", f"aggregators.trouble.file={tmp_path / name}").out

    run_with("one", "a forest")
    assert SKIPPED in run_with("two", "a forest")
    assert "from stored predictions" in run_with("two", "another forest")


@pytest.mark.parametrize("lost", ["heatmap.png", "predictions.npz", "result.json"])
def test_a_lost_file_is_made_again(run, slide, out, lost):
    run(slide)
    before = essence(out)
    (out / "a" / lost).unlink()
    assert run(slide).status == 0
    assert essence(out) == before


def test_a_failed_slide_is_tried_again_and_the_finished_one_is_not(run, slide, out):
    slide.with_name("b.tiff").write_text("half copied")
    assert run(slide.parent).status == 1
    strip(slide.with_name("b.tiff"))
    assert SKIPPED in run(slide.parent).out
    assert statuses(out) == {"a": "ok", "b": "ok"}


def test_a_failure_shows_in_the_summary_but_keeps_the_finished_result(run, slide, out):
    both = slide, strip(slide.with_stem("b"))
    run(*both)
    before = essence(out)
    away = slide.rename(slide.with_suffix(".away"))
    assert run(*both).status == 1
    assert (statuses(out), result(out / "a")["status"]) == ({"a": "failed", "b": "ok"}, "ok")
    away.rename(slide)
    assert run(*both).status == 0
    assert essence(out) == before


@pytest.mark.parametrize("sampler", ["grid", "attention"])
def test_other_aggregators_reuse_predictions_and_give_exactly_a_fresh_run(
    run, painted, out, tmp_path, classified, sampler
):
    call, change = [painted.slide, "--sampler", sampler], ["--set", "aggregators.tsr.box_um=500"]
    run(*call)
    first = essence(out / "case 1.v2")
    del first["predictions.npz"], classified[:]
    assert run(*call, *change).status == 0
    anew = sum(classified)
    run(*call, *change, "--out", tmp_path / "fresh")

    (kept,) = (out / "case 1.v2" / "earlier").iterdir()
    assert essence(kept) == first
    shutil.rmtree(kept.parent)
    assert essence(out) == essence(tmp_path / "fresh")
    assert anew < (sum(classified) - anew) / 2


def test_predictions_of_another_slide_are_never_reused(run, slide, out, tmp_path):
    run(slide)
    strip(slide, seed=1)
    run(slide, "--overwrite"), run(slide, "--out", tmp_path / "fresh")
    assert essence(out) == essence(tmp_path / "fresh")


def test_a_run_stopped_at_any_step_of_writing_is_taken_up(run, slide, out, tmp_path, monkeypatch):
    """A copy of the folder taken before each step is what a kill there would leave."""
    run(slide, "--set", "aggregators=[roi]")
    call, stopped = [slide, "--set", "aggregators=[heatmap]"], []

    def after_a_copy(step):
        def copy_first(path, *arguments, **options):
            if path.exists():
                stopped.append(shutil.copytree(out, tmp_path / f"stopped-{len(stopped)}"))
            return step(path, *arguments, **options)

        return copy_first

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", after_a_copy(Path.replace))
        patch.setattr(Path, "unlink", after_a_copy(Path.unlink))
        run(*call)
    assert len(stopped) > 12
    for folder in stopped:
        for record in folder.rglob("result.json"):
            names = set(json.loads(record.read_bytes())["files"]) - {"predictions.npz"}
            assert all((record.parent / name).exists() for name in names)
        assert run(*call, "--out", folder).status == 0
        assert essence(folder) == essence(out)


def test_shards_in_one_folder_add_up_to_the_whole_run(run, out, tmp_path):
    slides = strips(tmp_path / "slides", "abc")
    run(*slides, "--out", tmp_path / "whole")
    run(*slides, "--shard", "2/2")
    assert statuses(out) == {"b": "ok"}
    assert "2 done, 0 skipped" in run(*slides[::-1], "--shard", "1/2").out
    assert run(*slides, "--shard", "4/4").status == 0
    assert essence(out) == essence(tmp_path / "whole")


@pytest.mark.parametrize(
    ("index", "text", "part"),
    [("a.mrxs", "", "a/Data0001.dat"), ("a.vms", "[V]\r\nImageFile(1,0)=x 1.jpg\r\n", "x 1.jpg")],
)
def test_every_file_of_a_slide_is_in_its_fingerprint(tmp_path, index, text, part):
    (tmp_path / "a").mkdir()
    (tmp_path / index).write_text(text)
    (tmp_path / part).write_text("pixels")
    before = slide_fingerprint(tmp_path / index)
    (tmp_path / "a" / "result.json").write_text("{}")
    assert slide_fingerprint(tmp_path / index) == before
    (tmp_path / part).write_text("PIXELS")
    assert slide_fingerprint(tmp_path / index) not in (before, None)


def test_a_dicom_slide_is_the_files_of_its_series(tmp_path):
    def write(name, series, pixels):
        (tmp_path / name).write_bytes(b"\x20\x00\x0e\x00UI\x04\x00" + series + pixels)
        return slide_fingerprint(tmp_path / "1.dcm")

    write("1.dcm", b"1.22", b"a")
    before = write("2.dcm", b"1.22", b"b")
    assert write("3.dcm", b"1.33", b"c") == before
    assert write("2.dcm", b"1.22", b"B") != before


@pytest.mark.parametrize("place", [0, 2 << 20, -1])
def test_a_large_slide_is_sampled_from_end_to_end(tmp_path, monkeypatch, place):
    monkeypatch.setattr(fingerprints, "SLIDE_READ_WHOLE", 1 << 20)
    path, content = tmp_path / "a.svs", bytearray(4 << 20)
    path.write_bytes(content)
    before = slide_fingerprint(path)
    content[place] = 1
    path.write_bytes(content)
    assert slide_fingerprint(path) != before
