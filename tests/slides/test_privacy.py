import numpy as np
import pytest
from PIL import Image

from tests.support.formats import LABEL_COLOUR, WRITERS
from tests.support.slides import texture

NAMES = ["jpeg.svs", "philips.tiff", "jpeg.ome.tif", "lzw.tif", "dicom", "dicom-ybr-full"]


def test_no_output_holds_a_slides_label_or_free_text(cli, painted, tmp_path):
    # The labels are larger than some of the levels.
    paths = [
        WRITERS[name](tmp_path / f"{number}-{name}", texture(400, 300), 2.0, 2)
        for number, name in enumerate(NAMES)
    ]
    paths[-1] = paths[-1].rename(paths[-1].with_name("other.dcm"))
    out = tmp_path / "out"
    finished = cli("run", *paths, "--model", painted.model, "--out", out, "--workers", 0)
    assert finished.status == 0
    said = [finished, *(cli("info", path, *flags) for path in paths for flags in ([], ["--json"]))]
    assert not any("SECRET" in each.out + each.err for each in said)
    assert len(list(out.glob("*/result.json"))) == len(NAMES)
    assert [it for it in out.rglob("*") if it.is_file() and b"SECRET" in it.read_bytes()] == []
    for picture in out.rglob("*.png"):
        with Image.open(picture) as opened:
            distance = np.abs(np.asarray(opened.convert("RGB"), int) - LABEL_COLOUR).max(axis=2)
        assert (distance < 40).mean() == pytest.approx(0, abs=0.001)
