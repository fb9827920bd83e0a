import shutil

import pytest

from slidescout.slides.finding import find_slides
from slidescout.slides.names import slide_name


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("a/TCGA-01.ABC.svs", "TCGA-01.ABC"),
        ("case 1.2.NDPI", "case 1.2"),
        ("x.OME.tiff", "x"),
        ("x.jpeg.tiff", "x.jpeg"),
        ("block.7", "block.7"),
        (".svs", ".svs"),
        ("..svs", "..svs"),
        ("...svs", "...svs"),
        ("..", "slide"),
    ],
)
def test_only_known_extensions_are_stripped(file, name):
    assert slide_name(file) == name


def test_folders_yield_each_slide_once_in_order(tmp_path):
    slides = ["a.SVS", "b.mrxs", "more/a.svs"]
    others = ["b/Data0000.dat", "b/Slidedat.ini", "._a.svs", ".trash/c.svs", "a.xml", "a.png"]
    for name in others + slides:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = find_slides([tmp_path, tmp_path / "a.SVS", tmp_path / "missing.xyz"])
    assert found == [tmp_path / name for name in [*slides, "missing.xyz"]]


def test_each_dicom_series_in_a_folder_is_one_slide(data, tmp_path):
    series = sorted((data / "slides" / "CMU-1-Small-Region-dicom").iterdir())
    for file in [*series, data / "slides" / "camelyon-overview.dcm"]:
        shutil.copy(file, tmp_path)
    found = [path.name for path in find_slides([tmp_path])]
    assert found == [series[0].name, "camelyon-overview.dcm"]
