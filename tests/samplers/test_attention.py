"""The sampler against "WSI analysis pipeline" in Broad et al."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from slidescout_contracts import Raster
from tests.support.paper import paper
from tests.support.scenes import GLASS, MPP, OTHER, SIDE, STROMA, TUMOUR, disc, tumour_in

SHAPE = (80, 80)
TUMOUR_DISC = disc(SHAPE, (40, 40), 22)
LAYOUT = tumour_in(TUMOUR_DISC, 0.4)


def sample(layout=LAYOUT, seed=0, **options):
    return paper(layout, sampler=options, aggregators=[], seed=seed).observations


def box_of(seen, grid_um=313):
    columns, rows = (seen.centres // (grid_um / MPP)).astype(int).T
    return rows * 100 + columns


def per_box(seen, grid_um=313):
    return np.bincount(box_of(seen, grid_um), minlength=100 * 100)


@pytest.mark.parametrize(("grid_um", "grid_px"), [(313, 640), (376, 768), (502, 1024)])
def test_the_first_round_has_one_patch_in_each_box(grid_um, grid_px):
    seen = sample(np.full(SHAPE, OTHER), grid_um=grid_um)
    assert per_box(seen, grid_um).max() == 1
    whole_boxes = 80 * SIDE // grid_px
    assert whole_boxes**2 <= len(seen) <= (whole_boxes + 1) ** 2


def test_a_patch_lies_anywhere_in_its_box():
    within = sample(np.full(SHAPE, OTHER)).centres / (313 / MPP) % 1
    quarters, *_ = np.histogram2d(*within.T, bins=2, range=[(0, 1), (0, 1)])
    assert quarters / len(within) == pytest.approx(np.full((2, 2), 0.25), abs=0.05)


def test_glass_is_not_sampled():
    layout = np.where(TUMOUR_DISC, LAYOUT, GLASS)
    reach = np.linalg.norm(sample(layout).centres / SIDE - 40, axis=1)
    assert 20 < reach.max() < 23


@pytest.mark.parametrize("rounds", [1, 2])
def test_each_new_tumour_patch_brings_four_more_to_its_box(rounds):
    seen = sample(resampling_rounds=rounds, grid_um=502)
    assert [*dict.fromkeys(seen.purpose)] == ["survey", "resample", "fill"]
    assert seen.rounds == rounds + 2
    for earlier in range(rounds):
        found = seen[(seen.round == earlier) & seen.called("tumour")]
        assert (per_box(seen[seen.round == earlier + 1], 502) == 4 * per_box(found, 502)).all()


def test_patches_of_a_box_keep_apart_where_there_is_room():
    seen = sample(grid_um=502)
    boxes = box_of(seen, 502)
    assert min(pdist(seen.xy[boxes == box], "chebyshev").min(initial=SIDE) for box in boxes) >= SIDE


def test_the_hull_is_filled_to_five_a_box_and_the_rest_keeps_one():
    seen = sample()
    crowding = per_box(seen)[box_of(seen)]
    from_centre = np.linalg.norm(seen.centres / SIDE - 40, axis=1)
    assert set(crowding[from_centre < 18]) == {5}
    assert set(crowding[from_centre > 27]) == {1}


def test_the_hull_is_convex_so_it_covers_a_bay():
    bay = disc(SHAPE, (40, 52), 14)
    seen = sample(tumour_in(TUMOUR_DISC & ~bay, 0.3))
    in_bay = np.linalg.norm(seen.centres / SIDE - (47, 40), axis=1) < 4
    assert set(per_box(seen)[box_of(seen[in_bay])]) == {5}


def test_separate_tumours_have_separate_hulls():
    two = disc(SHAPE, (14, 14), 11) | disc(SHAPE, (66, 66), 11)
    seen = sample(tumour_in(two, 0.3))
    filled = seen.centres[seen.purpose == "fill"] / SIDE
    assert {*(filled[:, 0] > 40)} == {False, True}
    assert np.linalg.norm(filled - 40, axis=1).min() > 20


def test_a_lone_tumour_call_is_noise_and_gets_no_fill():
    layout = np.full(SHAPE, OTHER)
    column, row = (sample(layout).centres[300] // SIDE).astype(int)
    layout[row, column] = TUMOUR
    purposes = sample(layout).purpose.tolist()
    assert (purposes.count("resample"), purposes.count("fill")) == (4, 0)


def test_a_biopsy_one_patch_wide_is_filled_along_its_length():
    layout = np.full((9, 120), GLASS)
    layout[4] = np.resize([TUMOUR, STROMA], 120)
    seen = sample(layout)
    assert np.median(per_box(seen)[np.unique(box_of(seen))]) == 5


@pytest.mark.parametrize("rounds", [1, 2])
def test_weights_give_each_class_its_true_area_where_counting_does_not(rounds):
    runs = [sample(seed=seed, resampling_rounds=rounds) for seed in range(12)]
    weighed = np.mean([np.bincount(seen.calls, seen.weight) for seen in runs], axis=0)
    assert weighed == pytest.approx(np.bincount(LAYOUT.ravel()), rel=0.03)
    counted = np.mean([seen.called("tumour").mean() for seen in runs])
    assert counted > 2 * (LAYOUT == TUMOUR).mean()


def test_weights_undo_the_second_rounds_pull_towards_tumour():
    nests = np.kron(tumour_in(np.ones((27, 27), bool), 0.5), np.ones((3, 3), int))
    runs = [sample(nests, seed, resampling_rounds=2) for seed in range(3)]
    weighed = np.mean([np.average(seen.called("stroma"), weights=seen.weight) for seen in runs])
    assert weighed == pytest.approx((nests == STROMA).mean(), abs=0.015)
    assert np.mean([seen.called("stroma").mean() for seen in runs]) < weighed - 0.05


def test_the_seed_alone_decides_the_places():
    assert np.array_equal(sample(seed=3).xy, sample(seed=3).xy)
    assert not np.array_equal(sample(seed=3).xy[:100], sample(seed=4).xy[:100])


def test_each_round_is_drawn_with_all_patches_so_far():
    findings = paper(LAYOUT)
    result, seen = findings.results["rounds"], findings.observations
    assert result.values["purpose"] == ["survey", "resample", "fill"]
    assert list(result.layers) == ["round_0", "round_1", "round_2"]
    for number, layer in enumerate(result.layers.values()):
        so_far = seen[seen.round <= number]
        drawn = ~np.isnan(layer.raster.values)
        assert drawn.sum() == len(np.unique(so_far.centres // SIDE, axis=0))
        shown = np.array(layer.categories)[layer.raster.at(so_far.centres).astype(int)]
        truth = Raster(LAYOUT, SIDE).at(so_far.centres)
        assert (shown == np.array(seen.classes)[truth]).all()


def test_of_too_many_rounds_the_first_and_last_are_drawn():
    findings = paper(
        LAYOUT, sampler={"resampling_rounds": 2}, aggregators={"rounds": {"max_pictures": 2}}
    )
    assert list(findings.results["rounds"].layers) == ["round_0", "round_3"]
