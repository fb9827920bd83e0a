import pytest

from slidescout.annotations.slide_labels import SlideLabel, read_slide_labels
from slidescout.cohorts.manifest import read_manifest
from slidescout.tables import read_table
from slidescout_contracts import DataError


def points(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    table = read_table(
        tmp_path / "a.csv", {"x": (), "y": ()}, {"label": ("class", "name")}, ("x", "y", "label")
    )
    return [*zip(table.numbers("x"), table.numbers("y"), table.texts("label"), strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        "x,y,label\n1234.5,20,fat\n3,4.25,tumour\n",
        "\ufeffX, Y, Class\r\n1234.5, 20, fat \r\n\r\n,,\r\n3,4.25,tumour",
        "sep=;\nx;y;label\n1234,5;20;fat\n3;4,25;tumour",
        "x;y;label\n1.234,5;20;fat\n3;4,25;tumour",
        'x,y,label\n"1,234.5",20,fat\n3,4.25,tumour',
        'x,y,label\n"1234,5",20,fat\n3,"4,25",tumour',
        "Points, of slide 7\n\nname\tclass\ty\tx\na\tfat\t20\t1234.5\nb\ttumour\t4.25\t3",
        "x,y,label\n1234.5,20,fat\nx,y,label\n3,4.25,tumour",
        "1234.5,20,fat\n3,4.25,tumour",
        "My points;;\n1234,5;20;fat\n3;4,25;tumour",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert points(tmp_path, text) == [(1234.5, 20, "fat"), (3, 4.25, "tumour")]


def test_three_decimals_are_decimals_where_commas_part_the_columns(tmp_path):
    assert points(tmp_path, "x,y\n1.234,5") == [(1.234, 5, "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x;y\n1.234;5", "line 2: '1.234' may have a decimal mark or a thousands"),
        ('x,y\n"1,234",5', "line 2: '1,234' may have"),
        ("x,y\n\n1,nan", "line 3: y is 'nan', not a number"),
        ("x,y\n1", "line 2: y is '', not a number"),
        ("x,y,label\n1,5,2,5,fat", "line 2: more cells"),
        ("x,y,x\n1,2,3", "two 'x' columns"),
        ("", "no row of headings with x, y"),
        ('x,y,label\n1,2,"fat\n3,4,tumour\n', 'line 2: a " is never closed'),
        ('"x,y,label\n1,2,fat', 'line 1: a " is never closed'),
        ("x (µm),y (µm)\n1,2", "line 1: .* If this is a row of headings, name them x, y"),
        ("x,y\n1,2\0", "NUL"),
        ("x,y" + "\n1,2" * 1_000_001, "over the limit of 1,000,000 lines"),
        ("x,y" + ",z" * 9999, "over the limit of 10,000 columns"),
    ],
    ids=lambda value: value[:24],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        points(tmp_path, text)


def test_a_row_may_be_longer_than_the_csv_modules_longest_cell(tmp_path):
    more = "".join(f",a_long_name_of_feature_{number}" for number in range(9000))
    assert points(tmp_path, f"x,y{more}\n1,2") == [(1, 2, "")]


def test_a_table_that_is_not_utf_8_is_refused(tmp_path):
    (tmp_path / "labels.csv").write_text("slide,label\nMüller,normal", "cp1252")
    with pytest.raises(DataError, match="is not UTF-8 text"):
        read_slide_labels(tmp_path / "labels.csv")


@pytest.mark.parametrize("heading", ["Patient No.", "PatientID", "Patient (pseudonym)", "case_nr"])
def test_patients_are_not_passed_over_for_their_heading(tmp_path, heading):
    (tmp_path / "labels.csv").write_text(f"slide,label,{heading}\nMu\u0308ller,no,P1", "utf-8")
    assert read_slide_labels(tmp_path / "labels.csv") == {"m\u00fcller": SlideLabel(False, "p1")}


def test_slide_labels_go_by_name_whatever_its_case_or_extension(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("Patient ID;Slide;Label;Fully annotated\nP1;A.1.svs;Tumor;yes\nP1;b;;")
    assert read_slide_labels(path) == {
        "a.1": SlideLabel(True, "p1", True),
        "b": SlideLabel(None, "p1", None),
    }


def test_paths_that_were_written_on_windows_name_their_slides(tmp_path):
    path = tmp_path / "slides.csv"
    path.write_text("file,label\nscans\\a.svs,tumour")
    assert read_slide_labels(path) == {"a": SlideLabel(has_tumour=True)}
    assert [entry.path for entry in read_manifest(path)] == [tmp_path / "scans" / "a.svs"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("slide,label\na,maybe", "line 2: label is 'maybe'. Write tumour or normal"),
        ("slide,label\na,normal\nA.svs,tumour", "line 3: A.svs is listed before"),
        ("slide,colour\na,red", "none of the columns"),
    ],
)
def test_a_wrong_label_table_is_refused(tmp_path, text, cause):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(DataError, match=cause):
        read_slide_labels(tmp_path / "labels.csv")


def test_the_camelyon16_reference_has_49_tumour_slides_of_129(data):
    labels = read_slide_labels(data / "camelyon16/reference.csv")
    assert (len(labels), sum(each.has_tumour for each in labels.values())) == (129, 49)
