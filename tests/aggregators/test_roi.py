import tracemalloc

import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from slidescout_plugins.aggregators.roi import roi_of
from slidescout_plugins.spatial.clusters import ClusterOptions, tumour_clusters
from tests.support.paper import paper
from tests.support.scenes import (
    GLASS,
    OTHER,
    STROMA,
    TILE_MM2,
    TUMOUR,
    dice,
    disc,
    roi_mask,
    tumour_in,
)

SHAPE = (120, 120)
ROUND = disc(SHAPE, (60, 60), 35)

either_method = pytest.mark.parametrize("method", ["dbscan", "density"])
either_sampler = pytest.mark.parametrize("sampler", ["attention", "grid"])


def outline(layout, method="dbscan", sampler="grid", **options):
    others = dict.fromkeys(["rounds", "tsr", "heatmap", "class_map"], False)
    return paper(
        layout, sampler=sampler, aggregators={"roi": {"method": method, **options}} | others
    )


def with_false_calls(layout, rate, seed=0):
    return np.where(np.random.default_rng(seed).random(layout.shape) < rate, TUMOUR, layout)


def test_clusters_and_noise_are_those_of_scikit_learn():
    blobs = disc(SHAPE, (25, 25), 12) | disc(SHAPE, (90, 80), 20) | disc(SHAPE, (20, 100), 5)
    findings = outline(with_false_calls(tumour_in(blobs, 0.4), 0.004), sampler="attention")
    seen = findings.observations
    points = seen.centres[seen.called("tumour")]
    labels = DBSCAN(eps=2000, min_samples=5).fit_predict(points)
    assert set(labels) == {-1, 0, 1, 2}

    clusters = tumour_clusters(findings.scene, seen, ClusterOptions(cluster_min_share=0))
    expected = [points[labels == label] for label in range(3)]
    assert sorted(each.tolist() for each in clusters) == sorted(each.tolist() for each in expected)


@either_method
@either_sampler
def test_the_outline_holds_the_tumour_and_its_stroma(method, sampler):
    findings = outline(tumour_in(ROUND, 0.5), method, sampler)
    assert dice(roi_mask(findings), ROUND) > 0.94
    assert findings.results["roi"].values["area_mm2"] == pytest.approx(
        ROUND.sum() * TILE_MM2, rel=0.1
    )
    assert roi_of(findings).is_valid


@either_method
@either_sampler
def test_the_outline_follows_a_bay_that_a_hull_would_cover(method, sampler):
    crescent = ROUND & ~disc(SHAPE, (60, 80), 25)
    found = roi_mask(outline(tumour_in(crescent, 0.3), method, sampler))
    assert not found[disc(SHAPE, (60, 75), 14)].any()
    assert dice(found, crescent) > 0.9


@either_method
def test_separate_tumours_are_separate_regions(method):
    two = disc(SHAPE, (25, 25), 15) | disc(SHAPE, (90, 90), 15)
    assert outline(tumour_in(two, 0.3), method).results["roi"].values["regions"] == 2


def test_a_small_lumen_is_part_of_the_dbscan_outline_and_a_wide_one_is_not():
    small, wide = disc(SHAPE, (60, 35), 3), disc(SHAPE, (60, 68), 14)
    found = roi_mask(outline(np.where(small | wide, GLASS, tumour_in(ROUND, 0.3))))
    assert found[small].all()
    assert not found[disc(SHAPE, (60, 68), 12)].any()


@either_method
def test_scattered_false_calls_make_no_outline_even_tile_by_tile(method):
    layout = with_false_calls(np.full(SHAPE, OTHER), 0.025)
    assert outline(layout, method).results["roi"].values == {
        "area_mm2": 0,
        "regions": 0,
        "tumour_patches_outside": (layout == TUMOUR).sum(),
    }


def test_plain_dbscan_would_outline_those_false_calls():
    layout = with_false_calls(np.full(SHAPE, OTHER), 0.025)
    assert roi_mask(outline(layout, cluster_min_share=0)).mean() > 0.5


@either_method
@either_sampler
def test_a_biopsy_one_patch_wide_is_outlined_where_it_has_tumour(method, sampler):
    layout, truth = np.full((9, 150), GLASS), np.zeros((9, 150), bool)
    layout[4] = OTHER
    layout[4, 40:110], truth[4, 40:110] = np.resize([TUMOUR, STROMA, TUMOUR], 70), True
    findings = outline(layout, method, sampler)
    assert dice(roi_mask(findings), truth) > 0.9


@either_method
def test_a_sparse_run_that_confirms_nothing_goes_on_to_every_tile(method):
    layout = np.full((30, 30), OTHER)
    seen = outline(layout, method, "attention").observations
    assert (seen.weight == 1).sum() == seen.weight.sum() == layout.size
    assert len(outline(layout, method, "attention", tile_all_if_none=False).observations) < 130


def test_dbscan_keeps_no_lists_of_neighbours():
    findings = outline(np.full((100, 100), TUMOUR))
    tracemalloc.start()
    [cluster] = tumour_clusters(findings.scene, findings.observations, ClusterOptions())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # Each patch has about 250 neighbours, whose indices alone would take 2,000 bytes.
    assert peak / len(cluster) < 400
