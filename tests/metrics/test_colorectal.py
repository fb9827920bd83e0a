import math

import pytest
from shapely import box

from slidescout.registry import Registry
from tests.support.cases import HandCase, marked, seen_at

TRUTH = box(0, 0, 1000, 1000)


def score(metric, *cases):
    return Registry.installed().create("metric", metric).score(cases)


def ratio_case(name, truth=None, points=(), **fractions):
    results = {"tsr": {key: {"stroma_fraction": it} for key, it in fractions.items()}}
    labelled = marked(points=[(0, 0, label) for label in points])
    return HandCase(name, results, labelled, stroma_fraction=truth)


def test_dice_is_the_mean_over_tumour_slides_and_a_miss_counts_as_zero():
    scores = score(
        "roi",
        HandCase("half", annotations=marked(TRUTH), roi=[box(500, 0, 1500, 1000)]),
        HandCase("missed", annotations=marked(TRUTH)),
        HandCase("clean", annotations=marked(), has_tumour=False),
        HandCase("false alarm", annotations=marked(), has_tumour=False, roi=[TRUTH]),
        HandCase("not outlined", annotations=marked(), has_tumour=True, roi=[TRUTH]),
    )
    assert scores.numbers["dice"] == pytest.approx((0.5 + 0) / 2)
    assert (scores.numbers["normal_slides"], scores.numbers["normal_slides_with_roi"]) == (2, 1)
    assert scores.tables["slides"].rows[0][:4] == ("half", 1.0, 1.0, 0.5)
    assert list(scores.left_out) == ["not outlined"]


def test_tumour_patches_inside_are_counted_and_weighed_but_not_those_put_on_labelled_points():
    seen = seen_at(
        *[(x, 100, "TUM", 1) for x in (100, 300, 500)],
        (2000, 100, "TUM", 9),
        (3000, 100, "STR", 9),
        (700, 700, "TUM", 0),
    )
    truth = marked(TRUTH, [(700.4, 699.6, "tumour")])
    numbers = score("roi", HandCase("a", annotations=truth, observations=seen)).numbers
    assert (numbers["tumour_inside"], numbers["tumour_inside_weighted"]) == (3 / 4, 3 / 12)


def test_ratio_errors_are_truth_minus_estimate_for_every_method():
    scores = score(
        "tsr",
        ratio_case("table", 0.6, hotspot=0.3, new=0.7),
        ratio_case("points", points=["tumour"] * 3 + ["stroma", "fat"], hotspot=0.35, new=None),
        ratio_case("unknown", hotspot=0.5, new=0.5),
    )
    assert scores.tables["methods"].rows == [
        ["hotspot", 2, pytest.approx(0.1), pytest.approx(math.sqrt(0.05)), 0.5],
        ["new", 1, pytest.approx(-0.1), pytest.approx(0.1), 1.0],
    ]
    assert scores.numbers["hotspot_mean_error"] == pytest.approx(0.1)
    assert scores.numbers["lowest_rmse_method"] == "new"
    assert scores.left_out["points"] == "no estimate by new"
    assert "no true ratio" in scores.left_out["unknown"]


def test_exactly_half_is_not_stroma_high_and_indeterminate_calls_are_counted_apart():
    unsure = ratio_case("unsure", 0.7, roi=0.55)
    unsure.results["tsr"]["roi"]["call"] = "indeterminate"
    scores = score("tsr", ratio_case("half", 0.5, roi=0.2), unsure)
    assert scores.numbers["roi_agreement"] == 1
    assert scores.tables["roi-calls"].rows == [["stroma-low", 1, 0, 0], ["stroma-high", 0, 0, 1]]


def test_a_stroma_label_that_is_spelt_another_way_gives_no_truth_of_zero():
    scores = score("tsr", ratio_case("a", points=["tumour", "fibrosis"], roi=0.5))
    assert not scores.numbers
    assert "no point is labelled stroma" in scores.left_out["a"]


def test_the_confusion_matrix_takes_the_best_centred_patch_over_each_point():
    seen = seen_at((100, 100, "TUM", 1), (130, 100, "STR", 0), (400, 100, "fat", 1))
    points = [(95, 95, "tumour"), (128, 100, "tumour"), (440, 140, "fat"), (900, 900, "stroma")]
    scores = score(
        "confusion",
        HandCase("a", annotations=marked(points=points), observations=seen),
        HandCase("glass", annotations=marked(points=points[:1])),
    )
    assert scores.numbers == {"accuracy": 2 / 3, "points": 3, "points_under_no_patch": 2}
    assert scores.tables["matrix"].columns == ["truth", "called fat", "called STR", "called TUM"]
    assert scores.tables["matrix"].rows == [["fat", 1, 0, 0], ["tumour", 0, 1, 1]]
    assert list(scores.left_out) == ["glass"]
