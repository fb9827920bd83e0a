import pytest

from slidescout.evaluation.labels import read_labels
from slidescout.slides.names import slide_key
from slidescout_contracts import DataError


def labels_of(tmp_path, text):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    return read_labels(tmp_path / "labels.csv")


@pytest.mark.parametrize(
    "text",
    [
        "slide,label\na,tumour\nb,normal\n",
        "a,Tumor\nb,Normal",
        "a,Tumor,IDC,Macro\nb,Normal,None,None",
        "\ufeffName;Label\r\n\r\nA.TIF;1\r\n;\r\nb.svs;0\r\n",
        "\ufeffa;1\nb;0",
        "Our slides\nlabel\tslide\nTUMOR\ta\nnormal\tb\n\tunread",
    ],
)
def test_labels_read_the_same_however_they_were_saved(tmp_path, text):
    assert labels_of(tmp_path, text) == {"a": True, "b": False}


def test_a_slide_is_found_whatever_its_extension_or_case(tmp_path):
    labels = labels_of(tmp_path, "Case.1.svs,tumour\nb,normal")
    assert labels[slide_key("CASE.1.ome.tif")] is labels[slide_key("case.1")] is True
    assert "case" not in labels


@pytest.mark.parametrize(
    ("text", "cause"),
    [("slide,patient\na,p1", "labels no slide"), ("a,1\nA.tif,0", "A.tif is listed before")],
)
def test_a_table_that_labels_nothing_or_contradicts_itself_is_refused(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        labels_of(tmp_path, text)


def test_the_camelyon16_reference_works_as_it_is(data):
    labels = read_labels(data / "camelyon16/reference.csv")
    assert (len(labels), sum(labels.values())) == (129, 49)
    assert labels["test_001"]
    assert not labels["test_003"]
