from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from slidescout_contracts import Annotations, Observations, Raster, Scene, SlideGeometry
from slidescout_plugins.samplers import informed, points, random

SIDE = 100


def scene_with(annotations=None, tissue=True):
    """50 x 50 tiles, of which the top 40 rows are tissue."""
    mask = np.zeros((50, 50), bool)
    mask[:40] = tissue
    return Scene(SlideGeometry(5000, 5000, 0.5), Raster(mask, SIDE), SIDE, annotations)


def tumour(*boxes):
    return Annotations({"tumour": shapely.union_all([shapely.box(*each) for each in boxes])})


def sampled(module, scene, seed=0, **options):
    """The centres and weights of all rounds."""
    sampler = module.PLUGIN.create(module.PLUGIN.options(**options))
    seen, rng = Observations.empty(SIDE, (), {}), np.random.default_rng(seed)
    rows = [np.empty((0, 3))]
    while proposal := sampler.propose(scene, seen, rng):
        weights = np.broadcast_to(proposal.weight, len(proposal.xy))
        rows.append(np.column_stack([scene.centres(proposal.xy), weights]))
        seen = replace(seen, rounds=seen.rounds + 1)
    return np.concatenate(rows)[:, :2], np.concatenate(rows)[:, 2]


@pytest.mark.parametrize(("asked", "given_back"), [(150, 150), (9999, 2000)])
def test_random_draws_different_tiles_that_stand_for_all_tissue(asked, given_back):
    centres, weights = sampled(random, scene_with(), patches=asked)
    assert len(np.unique(centres, axis=0)) == len(centres) == given_back
    assert (centres[:, 1] < 4000).all()
    assert weights.sum() == pytest.approx(2000)


def test_random_estimates_an_area_without_bias():
    draws = [sampled(random, scene_with(), seed) for seed in range(100)]
    areas = [weights[centres[:, 0] < 1000].sum() for centres, weights in draws]
    assert np.mean(areas) == pytest.approx(400, rel=0.05)


@pytest.mark.parametrize("module", [random, informed, points])
def test_bare_glass_gives_no_patches(module):
    assert not len(sampled(module, scene_with(Annotations(), tissue=False))[0])


def test_informed_gives_a_normal_slide_the_whole_quota():
    assert len(sampled(informed, scene_with(Annotations()))[0]) == 150


def test_informed_splits_the_quota_equally_and_its_weights_undo_that():
    centres, weights = sampled(informed, scene_with(tumour((0, 0, 1000, 1000))))
    inside = (centres < 1000).all(axis=1)
    assert (inside.sum(), (~inside).sum()) == (75, 75)
    assert (weights[inside].sum(), weights[~inside].sum()) == pytest.approx((100, 1900))


def test_informed_finds_lesions_between_tile_centres_beside_a_huge_one():
    small = [(x, 3990, x + 8, 3998) for x in range(0, 3000, 100)]
    centres, _ = sampled(informed, scene_with(tumour((0, 0, 5000, 3000), *small)))
    assert all(shapely.contains_xy(shapely.box(*box), centres).sum() == 1 for box in small)
    assert (centres[:, 1] < 3000).sum() == 75 - len(small)


def test_informed_with_no_lesion_share_is_the_papers_plain_draw():
    scene = scene_with(tumour((0, 0, 5000, 3000), (0, 3990, 8, 3998)))
    assert (sampled(informed, scene, lesion_share=0)[0] % SIDE == SIDE / 2).all()


@given(
    st.lists(st.tuples(*[st.integers(0, 90)] * 2, st.integers(1, 9)), min_size=1, max_size=12),
    st.integers(2, 60),
)
def test_informed_keeps_to_its_quotas_and_never_repeats_a_place(squares, patches):
    annotations = tumour(*(50 * np.array([x, y, x + side, y + side]) for x, y, side in squares))
    centres, weights = sampled(informed, scene_with(annotations), patches=patches)
    inside = shapely.contains_xy(annotations.tumour, centres)
    assert len(np.unique(centres, axis=0)) == len(centres)
    assert 1 <= inside.sum() <= (~inside).sum() == patches // 2
    assert weights.sum() == pytest.approx(2000)


def test_points_centres_one_patch_on_each_point_even_off_tissue():
    places = np.array([[10.0, 10], [700, 4900], [700, 4900]])
    scene = scene_with(Annotations({}, places, np.array(["a", "b", "b"])))
    centres, weights = sampled(points, scene)
    assert centres.tolist() == [[10, 10], [700, 4900]]
    assert not weights.any()


def test_points_caps_each_label():
    places = np.arange(20.0).reshape(10, 2)
    scene = scene_with(Annotations({}, places, np.array(["a"] * 9 + ["b"])))
    centres, _ = sampled(points, scene, per_label=3)
    assert len(centres) == 4
    assert [18, 19] in centres.tolist()
