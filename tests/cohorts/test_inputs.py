import numpy as np
import pytest
from PIL import Image

from slidescout.cohorts.listing import list_cohort
from slidescout.cohorts.manifest import read_manifest
from slidescout.config.run import load_config
from slidescout.engine.entry import Entry
from slidescout_contracts import SlidescoutError
from tests.support.annotations import write_asap
from tests.support.painted import PATCH_PX
from tests.support.runs import COLUMNS, ROWS, result, rows, strip, strips


def box(left, top, right, bottom):
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return [(x * PATCH_PX, y * PATCH_PX) for x, y in corners]


def tiles(folder):
    places = [(row["minx"], row["miny"]) for row in rows(folder / "patches.csv")]
    return {(int(x) // PATCH_PX, int(y) // PATCH_PX) for x, y in places}


def left_part():
    mask = np.zeros((ROWS * 8, COLUMNS * 8), np.uint8)
    mask[:, : 5 * 8] = 255
    return mask


LEFT_TILES = {(x, y) for x in range(5) for y in range(ROWS)}


@pytest.mark.parametrize(
    "text",
    [
        "path,patient,mpp\ns/a.svs,007,0.25\nb.svs,,\n",
        "\ufeffOur cohort\r\n\r\nMPP;Patient ID;Path;Notes\r\n0,25;007;s/a.svs;x\r\n;;;\r\n;;b.svs",
        'path\tpatient\tmpp\n"s/a.svs"\t007 \t.25\nb.svs',
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "list.csv").write_text(text, "utf-8")
    assert read_manifest(tmp_path / "list.csv") == [
        Entry(path=tmp_path / "s" / "a.svs", patient="007", mpp=0.25),
        Entry(path=tmp_path / "b.svs"),
    ]


def test_a_manifest_may_hold_paths_alone(tmp_path):
    (tmp_path / "list.csv").write_text('Path\n"a, b.svs"\n\n/data/c.svs\n')
    paths = [str(entry.path) for entry in read_manifest(tmp_path / "list.csv")]
    assert paths == [f"{tmp_path}/a, b.svs", "/data/c.svs"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,age\na,1", "no row of headings with path"),
        ("path,mpp\na.svs,fine", "line 2: mpp is 'fine'"),
        ("path,mpp\na.svs,0", "line 2: mpp is not above 0"),
        ("path,label\na.svs,x\n,y", "line 3: has no path"),
        ("path,label\na.svs,x\n./a.svs,y", "listed before, with other values"),
        ("path,label\n", "holds no slides"),
    ],
)
def test_a_wrong_manifest_is_refused_with_its_cause(tmp_path, text, words):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(SlidescoutError, match=words):
        list_cohort([tmp_path / "list.csv"], load_config(None))


def test_each_column_of_a_manifest_takes_effect(run, out, tmp_path):
    strip(tmp_path / "a.tiff", mpp=None), strip(tmp_path / "b.tiff")
    Image.fromarray(left_part()).save(tmp_path / "left.png")
    write_asap(tmp_path / "b.xml", ("_0", box(20, 0, 22, 2)))
    text = "path,patient,label,mpp,mask,annotation\na.tiff,=p1,normal,2,left.png\nb.tiff,,,,,b.xml"
    (tmp_path / "list.csv").write_text(text)
    assert run(tmp_path / "list.csv").status == 0
    assert (tiles(out / "a"), len(tiles(out / "b"))) == (LEFT_TILES, ROWS * COLUMNS)
    assert result(out / "a")["slide"]["patient"] == "=p1"
    assert result(out / "b")["provenance"]["inputs"]["annotations"]

    (tmp_path / "list.csv").write_text(text.replace("normal", "tumour"))
    assert "2 skipped" in run(tmp_path / "list.csv").out
    said = [(row["patient"], row["given_label"]) for row in rows(out / "summary.csv")]
    assert said == [("'=p1", "tumour"), ("", "")]


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("a.png", lambda mask: Image.fromarray(mask // 255)),
        ("A_mask.tif", lambda mask: Image.fromarray(mask).convert("1")),
        ("a.tiff.jpg", lambda mask: Image.fromarray(mask).convert("RGB")),
        ("a.png", lambda mask: Image.fromarray(np.dstack([np.full_like(mask, 200), mask]))),
    ],
)
def test_a_mask_image_replaces_tissue_detection(run, out, tmp_path, name, picture):
    masks = strip(tmp_path / "slides" / "a.tiff").with_name("masks")
    masks.mkdir()
    picture(left_part()).save(masks / name)
    assert run(masks.parent, "--mask", masks, "--set", "aggregators=[heatmap]").status == 0
    assert tiles(out / "a") == LEFT_TILES


def test_outlines_of_any_group_are_a_mask_and_exclusions_are_cut_out(run, out, tmp_path):
    mask = write_asap(tmp_path / "m.xml", ("Tissue", box(0, 0, 5, 3)), ("_2", box(1, 1, 2, 2)))
    run(strip(tmp_path / "a.tiff"), "--mask", mask, "--set", "aggregators=[heatmap]")
    assert tiles(out / "a") == LEFT_TILES - {(1, 1)}


@pytest.mark.parametrize(
    ("pixels", "words"),
    [(left_part().T, "not the shape of the slide"), (left_part() | 9, "has no black")],
)
def test_a_picture_that_is_no_mask_of_the_slide_fails_it(run, tmp_path, pixels, words):
    Image.fromarray(pixels).save(tmp_path / "m.png")
    finished = run(strip(tmp_path / "a.tiff"), "--mask", tmp_path / "m.png")
    assert finished.status == 1
    assert words in finished.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--mask", "."], "holds no masks for b.tiff"),
        (["--mask", "a.png"], "one file cannot mask 2 slides"),
        (["--shard", "0/2"], "I from 1 to N"),
        (["*.svs"], "matches no files"),
        (["--stall", "0"], "above 0"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(run, out, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    strips(tmp_path, "ab"), Image.fromarray(left_part()).save("a.png")
    finished = run("*.tiff", *arguments)
    assert (finished.status, out.exists()) == (2, False)
    assert words in finished.err
