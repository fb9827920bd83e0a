import numpy as np
import pytest
import shapely

from slidescout_contracts import Raster
from slidescout_plugins.aggregators.lymph_node.regions import Regions
from slidescout_plugins.aggregators.lymph_node.signed_heatmap import signed_heatmap_of
from tests.support.scenes import GLASS, MPP, OTHER, SIDE, TILE_MM2, examine

TILE_MM = SIDE * MPP / 1000


def findings_for(tumour, lesions=None, **settings):
    """`tumour` is each tile's probability, or NaN on glass."""

    def look(xy):
        found = np.nan_to_num(Raster(tumour, SIDE).at(xy + SIDE / 2 - 0.25))
        both = np.column_stack([1 - found, np.zeros(len(xy)), found])
        return both.astype(np.float32), np.ones(len(xy), bool)

    others = dict.fromkeys(["roi", "tsr", "heatmap", "class_map"], False)
    ours = {"signed_heatmap": {}, "features": {}, "forest": {}, "lesions": lesions}
    layout = np.where(np.isnan(tumour), GLASS, OTHER)
    return examine(layout, look=look, **{"sampler": "grid"} | settings, aggregators=others | ours)


def lesions_in(findings):
    return findings.results["lesions"].values["lesions"]


def test_the_heatmap_is_negative_for_normal_zero_for_glass_and_positive_for_tumour():
    findings = findings_for(np.array([[0, 0.25, 0.5], [np.nan, 0.75, 1]]))
    assert signed_heatmap_of(findings).values.tolist() == [[-1, -0.75, -0.5], [0, 0.75, 1]]
    assert findings.results["signed_heatmap"].layers["heatmap"].limits == (-1, 1)


@pytest.mark.parametrize("stride", [0.25, 0.5, 1])
def test_a_lesion_has_the_same_size_at_any_overlap(stride):
    tumour = np.zeros((20, 20))
    tumour[4:12, 6:12] = 0.9
    findings = findings_for(tumour, sampler={"name": "grid", "stride": stride})
    (lesion,) = lesions_in(findings)
    assert lesion["area_mm2"] == pytest.approx(48 * TILE_MM2)
    assert lesion["size_mm"] == pytest.approx(10 * TILE_MM, abs=TILE_MM / 2)
    assert findings.results["features"].values["first_area_mm2"] == pytest.approx(48 * TILE_MM2)


def test_a_stride_that_leaves_gaps_still_maps_every_tile():
    findings = findings_for(np.ones((9, 9)), sampler={"name": "grid", "stride": 2})
    assert len(findings.observations) == 25
    assert findings.results["features"].values["first_area_mm2"] == pytest.approx(81 * TILE_MM2)


def test_lesions_are_classed_by_their_greatest_dimension():
    tumour = np.zeros((7, 20))
    for row, length in enumerate([19, 18, 2, 1]):
        tumour[2 * row, :length] = 0.9
    assert [(each["size_mm"], each["class"]) for each in lesions_in(findings_for(tumour))] == [
        (2.0854, "macrometastasis"),
        (1.9757, "micrometastasis"),
        (0.2195, "micrometastasis"),
        (0.1098, "isolated tumour cells"),
    ]


def test_a_lesion_lies_at_its_most_confident_patch_or_else_its_innermost():
    tumour = np.zeros((6, 12))
    tumour[1:6, 1:6] = 1
    tumour[0, 8:12] = 0.6, 0.6, 0.6, 0.75
    result = findings_for(tumour).results["lesions"]
    table = result.tables["lesions"]
    assert table.rows == [[1, 3.5 * SIDE, 3.5 * SIDE], [0.75, 11.5 * SIDE, 0.5 * SIDE]]
    assert not table.header
    assert result.outlines["lesions"][1].geometry.bounds == (8 * SIDE, 0, 12 * SIDE, SIDE)


def test_a_higher_threshold_parts_lesions():
    tumour = np.array([[0.9, 0.6, 0.9]])
    assert len(lesions_in(findings_for(tumour))) == 1
    assert len(lesions_in(findings_for(tumour, {"threshold": 0.7}))) == 2


def test_an_all_normal_slide_has_no_lesions_and_with_no_forest_no_verdict():
    findings = findings_for(np.zeros((3, 3)))
    verdict = findings.results["forest"].values
    assert (lesions_in(findings), verdict["probability"], verdict["label"]) == ([], None, None)
    assert findings.results["features"].values["tumour_percent"] == 0


def test_a_slide_with_no_tissue_gives_no_row_of_features():
    findings = findings_for(np.full((3, 3), np.nan))
    assert findings.results["features"].tables["features"].rows == []
    assert lesions_in(findings) == []


@pytest.mark.parametrize("seed", range(5))
def test_an_outline_is_the_union_of_its_cells(seed):
    heatmap = np.random.default_rng(seed).random((15, 20), np.float32)
    for region in Regions(heatmap, 0.45).largest():
        y, x = np.nonzero(region.mask) + np.array(region.corner)[::-1, None]
        assert region.outline.is_valid
        assert region.outline.equals(shapely.union_all(shapely.box(x, y, x + 1, y + 1)))
