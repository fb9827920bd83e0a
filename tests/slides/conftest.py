import pytest

from slidescout.slides.openslide_reader import OpenSlideFile
from slidescout.slides.tiff_reader import TiffReader
from tests.support.slides import texture, write_slide


@pytest.fixture(scope="session")
def picture():
    return texture(1500, 1100)


@pytest.fixture
def path(tmp_path, picture):
    """A two-level slide of `picture` at 0.5 µm/px, which a test may damage."""
    return write_slide(tmp_path / "slide.tif", picture)


@pytest.fixture
def without_fast_path(monkeypatch):
    """Hands every TIFF to OpenSlide, as a scanner's format would be."""
    monkeypatch.setattr(TiffReader, "open", lambda _, path: OpenSlideFile(path, []))


@pytest.fixture(params=["jpeg-tiles", "openslide"])
def reader(request):
    """Runs a test once on each path."""
    if request.param == "openslide":
        request.getfixturevalue("without_fast_path")
    return request.param
