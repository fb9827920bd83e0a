import json

import numpy as np
import pytest
from scipy.spatial import KDTree

from slidescout_contracts import Annotations, ConfigError
from slidescout_plugins.aggregators.roi import roi_of
from slidescout_plugins.spatial.outlines import inside
from tests.support.paper import RECIPES, follow, paper, tsr_of
from tests.support.scenes import GLASS, MPP, OTHER, SIDE, STROMA, TUMOUR, disc, roi_mask, tumour_in

SHAPE = (100, 100)
ROUND = disc(SHAPE, (50, 50), 40)
DENSE = disc(SHAPE, (40, 40), 20)
TWO_ZONES = np.where(DENSE, tumour_in(ROUND, 0.2), tumour_in(ROUND, 0.6))
METHODS = ("hotspot", "roi", "sliding")
FIELDS = {"method", "tumour_fraction", "stroma_fraction", "tumour_count", "stroma_count", "ci95"}

either_recipe = pytest.mark.parametrize("recipe", RECIPES)


def stroma_fraction(classes):
    return (classes == STROMA).sum() / np.isin(classes, [STROMA, TUMOUR]).sum()


def fractions(findings):
    return [tsr_of(findings)[method]["stroma_fraction"] for method in METHODS]


@either_recipe
def test_every_recipe_gives_three_ratios_with_all_their_fields(recipe):
    findings = follow(recipe, TWO_ZONES)
    ratios = json.loads(json.dumps(tsr_of(findings), allow_nan=False))
    assert tuple(ratios) == METHODS
    for ratio in ratios.values():
        assert set(ratio) >= FIELDS
        assert ratio["tumour_fraction"] + ratio["stroma_fraction"] == pytest.approx(1)
        assert ratio["ci95"][0] < ratio["stroma_fraction"] < ratio["ci95"][1]
    assert ratios["hotspot"]["stroma_fraction"] == pytest.approx(0.2, abs=0.1)
    assert ratios["roi"]["stroma_fraction"] == pytest.approx(stroma_fraction(TWO_ZONES), abs=0.12)
    assert ratios["hotspot"]["call"] == "stroma-low"
    headline = findings.results["tsr"].figures[0]
    assert headline.column == "hotspot_stroma_fraction"
    assert all(words in headline.method for words in ("S/(T+S)", "sampling error", "Mesker"))


def test_tile_by_tile_the_roi_ratio_is_a_plain_count_and_costs_no_patch():
    findings = follow("colorectal", TWO_ZONES, sampler="grid")
    within, ratio = TWO_ZONES[roi_mask(findings)], tsr_of(findings)["roi"]
    assert ratio["tumour_count"] == (within == TUMOUR).sum()
    assert ratio["stroma_count"] == (within == STROMA).sum()
    assert ratio["stroma_fraction"] == pytest.approx(stroma_fraction(within))
    assert len(findings.observations) == TWO_ZONES.size


def test_sliding_is_the_mean_over_a_box_on_each_roi_tile():
    # Necrosis thins out one side, so that the mean of the boxes is not the ratio of the whole.
    necrotic = DENSE & (np.random.default_rng(1).random(SHAPE) < 0.6)
    layout = np.where(necrotic, OTHER, TWO_ZONES)
    findings = follow("colorectal", layout, sampler="grid")
    roi = roi_mask(findings)
    padded = np.pad(np.where(roi, layout, OTHER), 13)  # 3 mm is 27 tiles.
    boxes = [padded[row : row + 27, column : column + 27] for row, column in np.argwhere(roi)]
    _, whole, sliding = fractions(findings)
    assert sliding == pytest.approx(np.mean([stroma_fraction(box) for box in boxes]))
    assert abs(sliding - whole) > 0.01


def test_the_bowel_wall_beside_a_small_tumour_is_not_counted():
    small = disc(SHAPE, (50, 50), 9)
    findings = paper(np.where(small, tumour_in(small, 0.2), STROMA))
    assert max(fractions(findings)) < 0.4


@pytest.mark.parametrize("sampler", ["attention", "grid"])
def test_the_paper_lays_120_points_on_a_hexagonal_grid_in_the_3_mm_box(sampler):
    findings = paper(TWO_ZONES, sampler=sampler)
    seen, [box] = findings.observations, findings.results["tsr"].outlines["hotspot"]
    points = seen.centres[seen.purpose == "hotspot"]
    assert len(points) == 120
    assert box.geometry.area == pytest.approx(6122**2, rel=1e-3)
    assert inside(box.geometry, points).all()
    assert np.linalg.norm(np.ravel(box.geometry.centroid.coords) / SIDE - 40) < 9

    middle = np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()
    distances, _ = KDTree(points).query(points[middle], k=8)
    spacing = np.sqrt(2 / np.sqrt(3) * (3000 / MPP) ** 2 / 120)
    assert distances[1:] == pytest.approx([*[spacing] * 6, np.sqrt(3) * spacing], rel=0.04)
    ratio = tsr_of(findings)["hotspot"]
    assert ratio["stroma_count"] == seen[seen.purpose == "hotspot"].called("stroma").sum()


def test_the_paper_spreads_100_points_across_the_roi():
    findings = paper(TWO_ZONES)
    seen, ratio = findings.observations, tsr_of(findings)["roi"]
    points = seen[seen.purpose == "roi"]
    assert len(points) == 100
    assert inside(roi_of(findings), points.centres).all()
    quarters, *_ = np.histogram2d(*(points.centres / SIDE).T, bins=2, range=[(0, 100)] * 2)
    assert quarters.min() >= 21
    assert ratio["tumour_count"] == points.called("tumour").sum()
    assert not points.weight.any()


def test_the_papers_layouts_start_at_random_and_are_unbiased():
    layout = tumour_in(np.ones((27, 27), bool), 0.35)
    runs = [paper(layout, sampler="grid", seed=seed) for seed in range(40)]
    found = np.array([fractions(each) for each in runs])
    assert found.mean(axis=0) == pytest.approx([stroma_fraction(layout)] * 3, abs=0.02)
    assert found[:, :2].std(axis=0).min() > 0.02
    intervals = np.array([[tsr_of(each)[key]["ci95"] for key in METHODS[:2]] for each in runs])
    covered = np.ptp(np.sign(intervals - stroma_fraction(layout)), axis=-1) == 2
    assert covered.mean() > 0.88


def test_annotated_points_are_classified_where_they_lie():
    tiles = np.argwhere(DENSE)[::25]
    points = (tiles[:, ::-1] + 0.3) * SIDE
    marks = Annotations(points=points, point_labels=np.full(len(points), "lumen"))
    findings = paper(
        TWO_ZONES, marks=marks, annotations="marks", aggregators={"tsr": {"points": True}}
    )
    ratio, under = tsr_of(findings)["points"], TWO_ZONES[*tiles.T]
    assert ratio["stroma_fraction"] == pytest.approx(stroma_fraction(under))
    assert ratio["tumour_count"] + ratio["stroma_count"] == len(points)
    assert ratio["ci95"][1] - ratio["ci95"][0] > 0.15


def test_points_need_annotations_but_one_slide_may_have_none():
    asked = {"tsr": {"points": True}}
    with pytest.raises(ConfigError, match="needs annotations"):
        paper(TWO_ZONES, aggregators=asked)
    findings = paper(TWO_ZONES, marks=Annotations(), annotations="marks", aggregators=asked)
    assert tsr_of(findings)["points"]["stroma_fraction"] is None
    assert findings.results["tsr"].figures[-1].text == "no tumour at the points"


@either_recipe
@pytest.mark.parametrize("everywhere", [STROMA, OTHER, GLASS])
def test_without_tumour_or_tissue_every_value_is_null(recipe, everywhere):
    findings = follow(recipe, np.full((40, 40), everywhere))
    for method in METHODS:
        ratio = tsr_of(findings)[method]
        assert {ratio[key] for key in ("stroma_fraction", "tumour_fraction", "ci95", "call")} == {
            None
        }
    assert findings.results["tsr"].outlines == {"hotspot": []}


def test_annotations_on_bare_glass_leave_the_sampler_nothing_to_do():
    findings = paper(np.full((20, 20), GLASS), marks=Annotations(), annotations="marks")
    assert not len(findings.observations)


@either_recipe
@pytest.mark.parametrize(
    "layout", [np.full((50, 50), TUMOUR), tumour_in(ROUND, 0)], ids=["all", "disc"]
)
def test_tumour_without_stroma_is_stroma_low_at_zero(recipe, layout):
    findings = follow(recipe, layout)
    assert fractions(findings) == [0, 0, 0]
    assert {ratio["call"] for ratio in tsr_of(findings).values()} == {"stroma-low"}
    assert roi_mask(findings).sum() == pytest.approx((layout == TUMOUR).sum(), rel=0.05)


@either_recipe
def test_mostly_stroma_is_called_stroma_high(recipe):
    ratios = tsr_of(follow(recipe, tumour_in(ROUND, 0.72)))
    assert {ratios[method]["call"] for method in ("roi", "sliding")} == {"stroma-high"}


@either_recipe
def test_tissue_smaller_than_the_box_is_its_own_hotspot(recipe):
    layout = np.pad(np.resize([TUMOUR, STROMA, TUMOUR], (10, 10)), 3, constant_values=GLASS)
    findings = follow(recipe, layout)
    assert fractions(findings) == pytest.approx([1 / 3] * 3, abs=0.04)
    [box] = findings.results["tsr"].outlines["hotspot"]
    assert box.geometry.bounds == (0, 0, 16 * SIDE, 16 * SIDE)


@either_recipe
def test_a_biopsy_one_patch_wide_has_too_few_hotspot_patches_to_call(recipe):
    layout = np.full((7, 150), GLASS)
    layout[3] = np.resize([TUMOUR, TUMOUR, STROMA, TUMOUR], 150)
    findings = follow(recipe, layout)
    assert fractions(findings) == pytest.approx([0.25] * 3, abs=0.07)
    assert tsr_of(findings)["hotspot"]["call"] == "indeterminate"
    assert tsr_of(findings)["roi"]["call"] == "stroma-low"


@either_recipe
def test_the_same_seed_gives_the_same_result(recipe):
    first, second = (follow(recipe, TWO_ZONES, seed=7) for _ in range(2))
    assert tsr_of(first) == tsr_of(second)
    assert roi_of(first) == roi_of(second)


@pytest.mark.parametrize("method", ["roi", "sliding"])
def test_the_interval_is_wider_for_patches_that_also_drew_the_outline(method):
    layout = tumour_in(np.ones(SHAPE, bool), 0.5)
    sampler = {"name": "random", "patches": 1000}
    low, high = tsr_of(follow("colorectal", layout, sampler=sampler))[method]["ci95"]
    without_replacement = 1.96 * np.sqrt(0.25 * (1 / 1000 - 1 / layout.size))
    assert (high - low) / 2 == pytest.approx(np.sqrt(1.4) * without_replacement, rel=0.06)
