"""Each slide keeps its own name, results and annotations."""

import shutil

import pytest
from rich.console import Console

from slidescout.cli.closing_table import print_closing_table
from slidescout.cohorts.jobs import Outcome
from slidescout.cohorts.listing import list_cohort
from slidescout.config.run import load_config
from slidescout_contracts import ConfigError, DataError, Figure
from tests.support.annotations import write_asap
from tests.support.runs import result, statuses, strip, strips

QUICK = ("--set", "aggregators=[]")
INFORMED = ("--sampler", "informed", *QUICK)
TCGA = "TCGA-AA-3516-01Z-00-DX1.0a1b2c3d-1234-5678-9abc-def012345678"


def names_in(*sources):
    return [entry.name for entry in list_cohort(sources, load_config(None))]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def dicom(series):
    return b"\x20\x00\x0e\x00UI\x04\x00" + series


def outline(path):
    return write_asap(path, ("_0", [(0, 0), (99, 0), (99, 90), (0, 90)]))


def test_only_a_known_extension_is_dropped_and_many_files_are_one_slide(tmp_path):
    files = dict.fromkeys(["a.1.svs", "a.2.SVS", "b c.ome.tif", "m.mrxs", "m/Data0000.dat"], b"")
    write(tmp_path, files | {"p1.dcm": dicom(b"1.22"), "p2.dcm": dicom(b"1.22")})
    write(tmp_path, {"q1.dcm": dicom(b"1.33")})
    assert names_in(tmp_path) == ["a.1", "a.2", "b c", "m", "p1", "q1"]
    assert names_in(tmp_path / "*.dcm") == ["p1", "q1"]


@pytest.mark.parametrize(
    "files", [("x/a.svs", "y/a.svs"), ("a.svs", "A.tif"), ("x/\xe9.svs", "y/e\u0301.svs")]
)
def test_two_slides_of_one_name_are_refused(tmp_path, files):
    write(tmp_path, dict.fromkeys(files, b""))
    with pytest.raises(ConfigError, match=r"would share the name.*'alias'"):
        names_in(tmp_path)


def test_aliases_keep_them_and_their_annotations_apart(run, out, tmp_path):
    strip(tmp_path / "x" / "a.tiff"), strip(tmp_path / "y" / "a.tiff", seed=1)
    outline(tmp_path / "notes" / "one.xml"), outline(tmp_path / "notes" / "two.xml")
    (tmp_path / "list.csv").write_text("path,alias\nx/a.tiff,one\ny/a.tiff,two\n")
    call = (tmp_path / "list.csv", "--annotations", tmp_path / "notes", *QUICK)
    assert run(*call).status == 0
    assert statuses(out) == {"one": "ok", "two": "ok"}
    assert result(out / "two")["slide"]["path"] == str(tmp_path / "y" / "a.tiff")
    assert result(out / "two")["provenance"]["config"]["annotations"].endswith("two.xml")
    assert "2 skipped" in run(*call).out


@pytest.mark.parametrize("alias", ["..", "../a", "/tmp/a", "a\\b", "C:a", "a" * 300])
def test_an_alias_cannot_steer_where_files_are_written(tmp_path, alias):
    (tmp_path / "list.csv").write_text(f"path,alias\na.svs,{alias}\n")
    with pytest.raises(DataError, match=r"line 2: the alias .* cannot name a folder"):
        names_in(tmp_path / "list.csv")


def test_a_files_name_cannot_steer_where_files_are_written(run, out, tmp_path):
    slide = strip(tmp_path / "slides" / "a.tiff")
    names = ["..", ".", "", "~", "-x", "..\\up", "two\nlines", "x" * 250]
    slides = [shutil.copy(slide, slide.with_name(f"{name}.tiff")) for name in names]
    assert run(*slides, *QUICK).status == 0
    assert sorted(tmp_path.iterdir()) == [out, slide.parent]
    assert len([*out.glob("*/result.json")]) == len(statuses(out)) == len(names)


def test_a_slides_name_cannot_drive_the_terminal(run, tmp_path):
    slides = strips(tmp_path, ["a\x1b]0;title\x07"])
    finished = run(*slides, tmp_path / "missing\x1b]0;title\x07.svs", *QUICK)
    assert not {"\x1b", "\x07"} & {*finished.out, *finished.err}


def test_one_annotation_file_is_not_given_to_two_slides(run, tmp_path):
    finished = run(*strips(tmp_path, "ab"), "--annotations", outline(tmp_path / "a.xml"), *INFORMED)
    assert finished.status == 2
    assert "one file cannot annotate 2 slides" in finished.err


@pytest.mark.parametrize("by_folder", [True, False])
@pytest.mark.parametrize(("label", "status"), [("", 2), ("tumour", 2), ("Normal", 0)])
def test_a_slide_with_no_annotation_file_is_normal_only_by_its_label(
    run, out, tmp_path, by_folder, label, status
):
    strips(tmp_path, "ab"), outline(tmp_path / "notes" / "a.xml")
    column, folder = (
        ("", ["--annotations", tmp_path / "notes"]) if by_folder else ("notes/a.xml", [])
    )
    (tmp_path / "list.csv").write_text(f"path,label,annotation\na.tiff,,{column}\nb.tiff,{label},")
    finished = run(tmp_path / "list.csv", *folder, *INFORMED)
    assert (finished.status, out.exists()) == (status, not status)
    assert not status or "b.tiff: has no annotation file" in finished.err


@pytest.mark.parametrize("width", [50, 80, 160])
def test_the_closing_table_breaks_no_name_and_no_word(width):
    figures = [Figure(f"c{it}", "Stroma call", None, "stroma-low", lead=True) for it in range(3)]
    console = Console(width=width)
    with console.capture() as page:
        print_closing_table([Outcome(name=TCGA, status="ok", figures=figures)], console)
    assert TCGA in page.get()
    assert page.get().count("stroma-low") == 3
