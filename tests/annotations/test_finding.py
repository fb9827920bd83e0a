import pytest

from slidescout.annotations.finding import AnnotationFiles
from slidescout_contracts import DataError


@pytest.mark.parametrize("name", ["a.1.xml", "A.1.XML", "a.1.svs.geojson", "deeper/a.1.csv"])
def test_a_file_is_found_by_its_slides_name(tmp_path, name):
    (tmp_path / "deeper").mkdir()
    for each in (name, "a.xml", "a.10.xml", "._a.1.xml"):
        (tmp_path / each).touch()
    assert AnnotationFiles(tmp_path).of("a.1") == tmp_path / name
    assert AnnotationFiles(tmp_path).of("b") is None


def test_two_files_for_one_slide_are_both_named(tmp_path):
    (tmp_path / "a.xml").touch()
    (tmp_path / "a.geojson").touch()
    with pytest.raises(DataError, match=r"a\.geojson and .*a\.xml both"):
        AnnotationFiles(tmp_path).of("a")


def test_one_file_serves_one_slide_but_not_several(tmp_path):
    (tmp_path / "outlines.xml").touch()
    assert AnnotationFiles(tmp_path / "outlines.xml").of("a") == tmp_path / "outlines.xml"
    with pytest.raises(DataError, match="cannot annotate 2 slides"):
        AnnotationFiles(tmp_path / "outlines.xml").of_each(["a", "b"])


def test_a_mistyped_folder_is_not_a_folder_of_no_files(tmp_path):
    with pytest.raises(DataError, match="no such annotation file or folder"):
        AnnotationFiles(tmp_path / "absent").of("a")
