"""The default recipe on maps of true classes that are too large to tile."""

from functools import cache

import numpy as np
import pytest

from slidescout_plugins.aggregators.roi import roi_of
from tests.support.paper import follow, tsr_of
from tests.support.scenes import (
    GLASS,
    OTHER,
    STROMA,
    TUMOUR,
    dice,
    disc,
    look_at,
    roi_mask,
    tumour_in,
)

SHAPE = (150, 150)
ROUND = disc(SHAPE, (70, 80), 45)
LAYOUT = tumour_in(ROUND, 0.4)
METHODS = ("hotspot", "roi", "sliding")


def scout(layout=LAYOUT, seed=0, look=None, **options):
    pictures = {"heatmap": False, "class_map": False}
    return follow("colorectal", layout, sampler=options, aggregators=pictures, seed=seed, look=look)


usual = cache(lambda seed: scout(seed=seed))


def fractions(findings):
    return [tsr_of(findings)[method]["stroma_fraction"] for method in METHODS]


def test_the_default_recipe_outlines_a_tumour_from_a_few_of_the_tiles():
    findings = usual(0)
    assert set(findings.observations.purpose) == {"survey", "edge", "ratio", "hotspot"}
    assert len(findings.observations) < 0.08 * LAYOUT.size
    assert dice(roi_mask(findings), ROUND) > 0.97
    assert fractions(findings) == pytest.approx([0.4] * 3, abs=0.08)


def test_edge_patches_lie_along_the_edge_and_carry_no_weight_of_their_own():
    seen = usual(0).observations
    edge = seen[seen.purpose == "edge"]
    off_the_edge = np.abs(np.linalg.norm(edge.centres / seen.patch_side - (80, 70), axis=1) - 45)
    assert np.median(off_the_edge) < 4
    assert (edge.weight == 0).mean() > 0.85


def test_the_seed_alone_decides_the_result():
    first, again = usual(0), scout(seed=0)
    assert np.array_equal(first.observations.xy, again.observations.xy)
    assert np.array_equal(first.observations.weight, again.observations.weight)
    assert (roi_of(first), tsr_of(first)) == (roi_of(again), tsr_of(again))
    assert not np.array_equal(first.observations.xy[:50], usual(1).observations.xy[:50])


@pytest.mark.parametrize("layout", [LAYOUT, np.full((70, 70), OTHER)], ids=["tumour", "none"])
def test_no_place_is_shown_to_the_model_twice(layout):
    shown = []

    def look(xy):
        shown.extend(map(tuple, xy.tolist()))
        return look_at(layout)(xy)

    seen = scout(layout, look=look).observations
    assert len(shown) == len(set(shown)) == len(seen)


@pytest.mark.parametrize("budget", [100, 600, 1200])
def test_a_budget_covers_the_aggregators_too_and_is_mostly_used(budget):
    findings = scout(budget=budget)
    assert 0.75 * budget <= len(findings.observations) <= budget
    assert findings.observations.weight.sum() == pytest.approx(LAYOUT.size)
    assert dice(roi_mask(findings), ROUND) > 0.7


def test_a_budget_holds_even_when_no_tumour_is_found():
    findings = scout(np.full(SHAPE, OTHER), budget=500)
    assert len(findings.observations) <= 500
    assert findings.observations.weight.sum() == pytest.approx(LAYOUT.size)


@pytest.mark.parametrize("margin", [0.05, 0.025])
def test_the_interval_is_about_as_narrow_as_asked(margin):
    low, high = tsr_of(scout(margin=margin))["roi"]["ci95"]
    assert (high - low) / 2 == pytest.approx(margin, rel=0.2)


def test_weights_give_each_class_its_true_area_where_counting_does_not():
    runs = [usual(seed).observations for seed in range(8)]
    weighed = np.mean([np.bincount(seen.calls, seen.weight) for seen in runs], axis=0)
    assert weighed == pytest.approx(np.bincount(LAYOUT.ravel()), rel=0.05)
    assert np.mean([seen.called("tumour").mean() for seen in runs]) > 2 * (LAYOUT == TUMOUR).mean()


def test_the_outline_follows_a_bay_that_a_hull_would_cover():
    crescent = ROUND & ~disc(SHAPE, (70, 105), 32)
    found = roi_mask(scout(tumour_in(crescent, 0.3)))
    assert not found[disc(SHAPE, (70, 100), 20)].any()
    assert dice(found, crescent) > 0.93


def test_three_tumours_are_three_regions():
    three = disc(SHAPE, (35, 35), 25) | disc(SHAPE, (110, 105), 20) | disc(SHAPE, (30, 120), 12)
    findings = scout(tumour_in(three, 0.3))
    assert findings.results["roi"].values["regions"] == 3
    assert dice(roi_mask(findings), three) > 0.93


def test_the_hotspot_is_found_among_sparser_tumour():
    dense = disc(SHAPE, (55, 65), 20)
    findings = scout(np.where(dense, tumour_in(ROUND, 0.15), tumour_in(ROUND, 0.6)))
    assert tsr_of(findings)["hotspot"]["stroma_fraction"] == pytest.approx(0.15, abs=0.07)


def test_without_tumour_all_tissue_is_seen_and_false_calls_make_no_outline():
    layout = np.where(np.random.default_rng(0).random(SHAPE) < 0.05, TUMOUR, STROMA)
    findings = scout(layout)
    assert findings.observations.weight.tolist() == [1] * layout.size
    assert roi_of(findings).is_empty
    assert fractions(findings) == [None] * 3


def test_a_lone_tumour_smaller_than_the_surveys_gaps_is_found():
    speck = disc(SHAPE, (100, 40), 2)
    assert roi_mask(scout(tumour_in(speck, 0)))[speck].mean() > 0.5


def test_tissue_that_is_all_tumour_is_all_outlined():
    findings = scout(tumour_in(np.ones(SHAPE, bool), 0.3))
    assert roi_mask(findings).mean() > 0.99
    assert len(findings.observations) < 0.08 * LAYOUT.size
    assert fractions(findings) == pytest.approx([0.3] * 3, abs=0.08)


def test_tumour_without_stroma_is_stroma_low_at_zero():
    findings = scout(tumour_in(ROUND, 0))
    assert fractions(findings) == [0, 0, 0]
    assert tsr_of(findings)["hotspot"]["call"] == "stroma-low"


def test_tissue_smaller_than_the_box_is_tiled_in_one_round_and_counted_exactly():
    layout = np.pad(np.resize([TUMOUR, STROMA, TUMOUR], (21, 20)), 50, constant_values=GLASS)
    findings = scout(layout)
    assert (len(findings.observations), findings.observations.rounds) == (420, 1)
    assert fractions(findings)[:2] == pytest.approx([1 / 3] * 2)


def test_a_biopsy_one_patch_wide_and_too_long_to_tile_is_outlined_where_it_has_tumour():
    layout = np.full((3, 4500), GLASS)
    layout[1] = OTHER
    layout[1, 1000:2500] = np.resize([TUMOUR, TUMOUR, STROMA, TUMOUR], 1500)
    findings = scout(layout)
    assert len(findings.observations) < 2000
    assert dice(roi_mask(findings), layout > OTHER) > 0.9
    assert tsr_of(findings)["roi"]["stroma_fraction"] == pytest.approx(0.25, abs=0.05)
