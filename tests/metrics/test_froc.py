import tracemalloc

import numpy as np
import pytest
import shapely
import shapely.affinity
from scipy import ndimage
from shapely import Point, box
from skimage import measure

from slidescout.annotations.reading import read_annotations
from slidescout_contracts import SlideGeometry
from slidescout_plugins.metrics.froc import FrocMetric, FrocOptions
from slidescout_plugins.metrics.true_lesions import lesions_under
from tests.support.annotations import camelyon_outlines, write_asap
from tests.support.cases import HandCase, marked

CAMELYON = SlideGeometry(220_000, 220_000, 0.243)


def slide(name, lesions, *hits):
    listed = [{"x": x, "y": y, "confidence": confidence} for x, y, confidence in hits]
    truth = marked(shapely.union_all(lesions) if lesions else None)
    return HandCase(name, {"lesions": {"lesions": listed}}, truth, has_tumour=bool(lesions))


def score(*cases):
    return FrocMetric(FrocOptions()).score(cases)


def disc(x, y, diameter):
    return Point(x, y).buffer(diameter / 2)


def test_the_score_is_the_mean_sensitivity_at_six_rates():
    lesions = [disc(x, 1000, 500) for x in (1000, 2000, 3000, 4000)]
    hits = [(1000, 1000, 0.95), (1010, 1000, 0.2), (2000, 1000, 0.7), (3000, 1000, 0.4)]
    false = [(9000, 9000, confidence) for confidence in (0.9, 0.8, 0.6, 0.55, 0.5, 0.45, 0.44)]
    numbers = score(slide("tumour", lesions, *hits, false[0]), slide("n", [], *false[1:])).numbers
    # The second lesion costs 2 false positives on 2 slides, and the third 7.
    sensitivities = [numbers[f"at_{rate}"] for rate in (0.25, 0.5, 1, 2, 4, 8)]
    assert sensitivities == [0.25, 0.25, 0.5, 0.5, 0.75, 0.75]
    assert numbers["score"] == pytest.approx(0.5)
    assert (numbers["lesions"], numbers["false_positives"]) == (4, 7)


@pytest.mark.parametrize(("diameter", "lesions"), [(2, 0), (185, 0), (215, 1)])
def test_under_200_microns_is_isolated_cells_and_hits_on_them_are_ignored(diameter, lesions):
    numbers = score(slide("a", [disc(1000, 1000, diameter)], (1000, 1000, 0.9))).numbers
    assert (numbers["lesions"], numbers["false_positives"]) == (lesions, 0)
    assert numbers["score"] == (1 if lesions else None)


@pytest.mark.parametrize(("beyond", "false_positives"), [(25, 0), (45, 1)])
def test_a_hit_may_lie_37_microns_outside(beyond, false_positives):
    scores = score(slide("a", [box(1000, 1000, 2000, 2000)], (2000 + beyond, 1500, 0.9)))
    assert scores.numbers["false_positives"] == false_positives


@pytest.mark.parametrize(("gap", "lesions"), [(55, 1), (90, 2)])
def test_outlines_closer_than_75_microns_are_one_lesion(gap, lesions):
    both = [box(0, 0, 500, 500), box(500 + gap, 0, 1000, 500)]
    assert score(slide("a", both)).numbers["lesions"] == lesions


def test_a_hole_is_filled_with_all_that_lies_in_it():
    ring = disc(5000, 5000, 4000) - disc(5000, 5000, 3500)
    numbers = score(slide("a", [ring, disc(5000, 5000, 400)], (5900, 5000, 0.9))).numbers
    assert (numbers["lesions"], numbers["false_positives"], numbers["score"]) == (1, 0, 1)


def test_a_tumour_slide_with_no_outline_is_named_and_not_taken_for_normal():
    unmarked = slide("unmarked", [], (5, 5, 0.9))
    unmarked.has_tumour = True
    scores = score(unmarked, slide("missed", [disc(1000, 1000, 500)]))
    assert list(scores.left_out) == ["unmarked"]
    assert (scores.numbers["false_positives"], scores.numbers["score"]) == (0, 0)


def real_tumour(outlines, folder):
    return read_annotations(write_asap(folder / "slide.xml", *outlines)).tumour


def by_whole_mask(tumour):
    """The challenge's steps, on one mask with a distance transform and scikit-image."""
    left, top, right, bottom = (np.array(tumour.buffer(256).bounds) // 32).astype(int)
    y, x = (np.mgrid[top:bottom, left:right] + 0.5) * 32
    mask = shapely.contains_xy(tumour, x, y)
    for point in shapely.point_on_surface(shapely.get_parts(tumour)):
        mask[int(point.y // 32) - top, int(point.x // 32) - left] = True
    near = ndimage.distance_transform_edt(~mask) < 75 / (0.243 * 32 * 2)
    labels = measure.label(ndimage.binary_fill_holes(near), connectivity=2)
    isolated = [it.axis_major_length < 275 / (0.243 * 32) for it in measure.regionprops(labels)]
    return np.column_stack([x.ravel(), y.ravel()]), labels.ravel() - 1, np.array(isolated)


def test_real_outlines_give_the_lesions_that_a_whole_mask_gives(data, tmp_path):
    compared = 0
    for outlines in camelyon_outlines(data).values():
        corners = np.concatenate([ring for _, ring in outlines])
        if len(outlines) < 4 or np.ptp(corners, axis=0).prod() > 150_000 * 32**2:
            continue
        # Moved a little, so that no centre lies exactly on an edge.
        tumour = shapely.affinity.translate(real_tumour(outlines, tmp_path), 0.137, 0.291)
        centres, expected, expected_isolated = by_whole_mask(tumour)
        under, isolated = lesions_under(centres, tumour, CAMELYON)
        ours, theirs = np.unique([under, expected], axis=1)
        assert len(ours) == len(isolated) + 1 == len(expected_isolated) + 1
        assert theirs[0] == -1
        assert isolated[ours[1:]].tolist() == expected_isolated[theirs[1:]].tolist()
        compared += 1
    assert compared >= 5


def test_memory_follows_the_lesions_and_not_the_slide():
    corners = shapely.MultiPolygon([disc(5000, 5000, 3000), disc(215_000, 215_000, 3000)])
    tracemalloc.start()
    _, isolated = lesions_under(np.zeros((0, 2)), corners, CAMELYON)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert isolated.tolist() == [False, False]
    assert peak < 2_000_000
