"""The shipped model, from slide to result."""

import json

import pytest

import slidescout
from tests.support.known_truth import against_truth


def test_the_demo_finds_the_tumour_that_it_drew(cli, tmp_path):
    finished = cli("demo", "--out", tmp_path)
    assert finished.status == 0
    assert "synthetic" in finished.out

    results = json.loads((tmp_path / "synthetic-demo" / "result.json").read_text("utf-8"))[
        "results"
    ]
    # An ellipse with half-axes of 2.00 and 1.54 mm, in which a normal deviate under -0.5 is stroma.
    assert results["roi"]["area_mm2"] == pytest.approx(9.63, rel=0.2)
    assert results["tsr"]["hotspot"]["stroma_fraction"] == pytest.approx(0.31, abs=0.12)
    assert "muscle" in (tmp_path / "synthetic-demo" / "report.html").read_text("utf-8")


def test_a_real_slide_of_skin_is_mostly_stroma_and_has_no_outline(data):
    analysis = slidescout.analyse(data / "slides" / "CMU-1-Small-Region.svs")
    shares = analysis.results["class_map"]["shares"]
    assert analysis.status == "ok"
    assert shares["stroma"] + shares["complex"] > 0.3
    assert analysis.results["roi"]["regions"] == 0


@pytest.mark.parametrize("mpp", [0.5, pytest.param(0.25, marks=pytest.mark.slow)])
def test_a_slide_paved_with_held_out_tiles_gives_its_outline_and_ratio(data, tmp_path, mpp):
    found = against_truth(tmp_path, data / "kather2016", mpp, stroma_fraction=0.3)
    assert found.dice >= 0.9
    assert found.roi_stroma_fraction == pytest.approx(found.true_stroma_fraction, abs=0.05)
    assert found.hotspot_stroma_fraction == pytest.approx(found.true_stroma_fraction, abs=0.05)
