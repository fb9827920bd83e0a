"""Each public slide, through the command line."""

import json

import numpy as np
import pytest

from slidescout.slides.slide import open_slide
from tests.support.runs import result

SVS, DICOM = "CMU-1-Small-Region.svs", "CMU-1-Small-Region-dicom"
MISLABELLED = ["CMU-1-Small-Region.jpeg.tiff", "CMU-1-Small-Region.jp2.tiff"]
TCGA, UNSCALED = "tcga-cr-7395-01a-01-ts1.svs", "synthetic_XYC_JPEG.ome.tiff"
COARSE, FLUORESCENT = "camelyon-overview.dcm", "test3-TRITC 2 (560).ndpi"


@pytest.fixture
def run(cli, data, painted, tmp_path):
    call = ["--model", painted.model, "--out", tmp_path, "--workers", 0]
    return lambda name, *more: cli("run", data / "slides" / name, *call, *more)


@pytest.mark.parametrize(
    ("name", "size", "mpp"),
    [
        (SVS, (2220, 2967), 0.499),
        (DICOM, (2220, 2967), 0.499),
        *((name, (2220, 2967), None) for name in MISLABELLED),
        (TCGA, (4443, 3567), None),
        ("OS-1-detail.ome.tif", (1101, 1101), 0.2271),
        ("OS-2-ndpi.ome.tif", (2202, 2202), 0.2271),
        (UNSCALED, (512, 512), None),
        (COARSE, (1152, 700), 29),
        (FLUORESCENT, (3968, 4864), 0.228),
    ],
)
def test_info_gives_the_size_and_only_a_believable_scale(cli, data, name, size, mpp):
    info = json.loads(cli("info", data / "slides" / name, "--json").out)
    assert (info["width"], info["height"]) == size
    assert info["mpp"] == (mpp and pytest.approx(mpp, rel=0.002))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "--mpp") for name in [*MISLABELLED, TCGA, UNSCALED]),
        (COARSE, "too coarse for the model"),
        (FLUORESCENT, "not a brightfield slide"),
    ],
)
def test_a_run_that_cannot_be_right_fails_with_the_cause(run, name, cause):
    finished = run(name)
    assert finished.status == 1
    assert cause in " ".join((finished.out + finished.err).split())


@pytest.mark.parametrize(
    "call",
    [[DICOM], [MISLABELLED[1], "--mpp", 0.499], [TCGA, "--mpp", 0.5], ["OS-1-detail.ome.tif"]],
)
def test_a_run_finishes(run, tmp_path, call):
    assert run(*call).status == 0
    (record,) = (result(each.parent) for each in tmp_path.glob("*/result.json"))
    assert (record["status"], record["unreadable_patches"]) == ("ok", 0)


@pytest.mark.parametrize(("name", "within"), [(DICOM, 0), *((name, 6) for name in MISLABELLED)])
def test_copies_in_other_formats_hold_the_same_picture(data, name, within):
    patches = []
    for each in (SVS, name):
        with open_slide(data / "slides" / each, mpp=0.499) as slide:
            patches.append(slide.read_patches([(1000, 900), (1500, 2300), (2100, 2800)]))
    assert np.abs(patches[0].astype(int) - patches[1]).mean() <= within
