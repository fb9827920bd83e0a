import numpy as np
import pytest
from scipy.spatial import KDTree

from slidescout_contracts.quality import Condition
from tests.support.paper import follow, tsr_of
from tests.support.scenes import (
    GLASS,
    OTHER,
    SIDE,
    STROMA,
    TUMOUR,
    dice,
    disc,
    look_at,
    roi_mask,
    tumour_in,
)

SHAPE = (90, 90)
ROUND = disc(SHAPE, (45, 40), 30)
LAYOUT = np.where(disc(SHAPE, (45, 45), 48), tumour_in(ROUND, 0.35), GLASS)
SAMPLERS = {
    "scout": {"name": "scout"},
    "attention": {"name": "attention", "resampling_rounds": 2},
    "random": {"name": "random", "patches": 600},
    "overlapping": {"name": "grid", "stride": 0.5},
    "off the tiles": {"name": "grid", "stride": 1.5},
    "strided": {"name": "grid", "stride": 4},
}

any_sampler = pytest.mark.parametrize("sampler", SAMPLERS.values(), ids=SAMPLERS)


@any_sampler
def test_the_outline_ratios_and_shares_are_right(sampler):
    findings = follow("colorectal", LAYOUT, sampler=sampler)
    assert dice(roi_mask(findings), ROUND) > 0.92
    for ratio in tsr_of(findings).values():
        assert ratio["stroma_fraction"] == pytest.approx(0.35, abs=0.1)
    share = findings.results["class_map"].values["shares"]["tumour"]
    assert share == pytest.approx((LAYOUT[LAYOUT != GLASS] == TUMOUR).mean(), abs=0.04)


@any_sampler
@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (17, 23)])
def test_crumbs_of_tissue_on_the_slides_very_edge_give_a_valid_result(sampler, shape):
    layout = np.random.default_rng(0).choice([GLASS, STROMA, TUMOUR, TUMOUR], shape)
    layout[-1, -1] = TUMOUR
    findings = follow("colorectal", layout, sampler=sampler)
    ratio = tsr_of(findings)["roi"]
    if layout.size > 100:
        assert ratio["stroma_fraction"] == pytest.approx(1 / 3, abs=0.08)
    else:
        assert ratio["call"] in (None, "indeterminate")


@pytest.mark.parametrize("sampler", ["scout", "random"])
def test_the_heatmap_shows_the_nearest_patch_and_leaves_glass_clear(sampler):
    findings = follow("colorectal", LAYOUT, sampler=sampler)
    seen, tiles = findings.observations, findings.scene.tiles
    heatmap = findings.results["heatmap"].layers["heatmap"].raster
    distances, nearest = KDTree(seen.centres).query(tiles.centres(), k=2)
    clear_winner = distances[:, 1] > 1.05 * distances[:, 0]
    agrees = heatmap.values[tiles.values] == seen.probability("tumour")[nearest[:, 0]]
    assert agrees[clear_winner].mean() > 0.99
    assert np.isnan(heatmap.values[LAYOUT == GLASS]).all()


def blurred_left_of(column, layout):
    def look(xy):
        conditions = np.where(xy[:, 0] < column * SIDE, Condition.BLURRED, Condition.CLEAR)
        return look_at(layout)(xy)[0], conditions

    return look


@pytest.mark.parametrize("sampler", ["scout", "grid"])
def test_blurred_patches_count_in_no_ratio_and_draw_no_hotspot(sampler):
    layout = np.where(ROUND & (np.indices(SHAPE)[1] < 40), TUMOUR, LAYOUT)
    findings = follow("colorectal", layout, sampler=sampler, look=blurred_left_of(40, layout))
    ratios = tsr_of(findings)
    for ratio in ratios.values():
        assert ratio["stroma_fraction"] == pytest.approx(0.35, abs=0.1)
    assert ratios["roi"]["blurred_count"] > ratios["roi"]["stroma_count"]
    assert ratios["hotspot"]["blurred_count"] < ratios["hotspot"]["stroma_count"]


def test_a_tumour_that_is_all_blurred_has_no_ratio_and_is_marked_for_review():
    findings = follow("colorectal", LAYOUT, look=blurred_left_of(90, LAYOUT))
    fraction, call, *_ = findings.results["tsr"].figures
    assert (fraction.value, fraction.text) == (None, "no tumour in focus")
    assert "out of focus" in call.review


@pytest.mark.parametrize(("pattern", "marked"), [([TUMOUR, STROMA], True), ([TUMOUR], False)])
def test_a_call_that_is_too_close_to_make_is_marked_for_review(pattern, marked):
    layout = np.pad(np.resize(pattern, (15, 15)), 5, constant_values=OTHER)
    _, call, *_ = follow("colorectal", layout).results["tsr"].figures
    assert ("spans" in call.review) == marked
