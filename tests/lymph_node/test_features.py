import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from slidescout_plugins.aggregators.lymph_node.measuring import FEATURE_NAMES, heatmap_features
from slidescout_plugins.aggregators.lymph_node.regions import Regions

HEATMAPS = arrays(
    np.float32,
    st.tuples(st.integers(1, 7), st.integers(1, 7)),
    elements=st.sampled_from([-1, -0.625, 0, 0.5625, 0.75, 1]),
)


def finer(cells, times):
    return cells.repeat(times, axis=0).repeat(times, axis=1)


def test_there_are_21_features_of_the_paper_and_30_more():
    assert len(FEATURE_NAMES) == 51
    assert FEATURE_NAMES.index("area_share_50") == 21


def test_a_small_heatmap_has_the_features_worked_out_by_hand():
    signed = np.array(
        [
            [0.95, 0.95, 0.65, -0.6, 0.0, 0.75],
            [0.95, 0.85, 0.55, -1.0, 0.0, -1.0],
            [-1.0, -0.8, -0.6, -1.0, 0.0, 0.0],
        ],
        np.float32,
    )
    tumour_variance = (3 * 0.95**2 + 0.85**2 + 0.75**2 + 0.65**2 + 0.55**2) / 7 - (5.65 / 7) ** 2
    normal_variance = (4 + 0.64 + 2 * 0.36) / 7 - (6 / 7) ** 2
    # A cell is 0.5 mm wide. A rectangle's ellipse has axes of 2 / sqrt(3) times its sides.
    expected = [
        *(50, 2, 1.5),
        *(5.65 / 7, 0.85, 0.95, tumour_variance, tumour_variance**0.5, 0.55, 0.95, 0.4, 5.65 / 4),
        *(6 / 7, 1, 1, normal_variance, normal_variance**0.5, 0.6, 1, 0.4, 6 / 4),
        *np.array([7, 5.65, 6, 5.1, 5, 4.45, 4, 3.7, 3, 2.85]) / 14,
        *(1.5, math.sqrt(1 - 4 / 9), 1, 1.5, 3 / math.sqrt(3), 0.95, 4.9 / 6, 0.55, 1.5, 1),
        *(0.25, 0, 1, 0.25, 1 / math.sqrt(3), 0.75, 0.75, 0.75, 1, 1),
    ]
    expected = dict(zip(FEATURE_NAMES, expected, strict=True))
    assert heatmap_features(signed, 500) == pytest.approx(expected, abs=1e-6)


def test_cells_that_touch_at_a_corner_are_one_region():
    features = heatmap_features(np.eye(2, dtype=np.float32), 1000)
    assert (features["tumour_regions"], features["first_extent"]) == (1, 2 / 4)
    assert features["first_solidity"] == pytest.approx(2 / 3)


def test_a_probability_that_equals_a_threshold_is_not_above_it():
    features = heatmap_features(np.array([[0.6, 0.8]], np.float32), 1)
    assert [features[f"area_share_{each}"] for each in (50, 60, 70, 80)] == [1, 0.5, 0.5, 0]


def test_an_all_normal_heatmap_has_only_the_statistics_of_normal_tissue():
    features = heatmap_features(np.full((2, 2), -0.75, np.float32), 1000)
    level = {f"normal_{name}": 0.75 for name in ("mean", "median", "mode", "min", "max")}
    assert {k: v for k, v in features.items() if v} == level | {"normal_sum_mm2": 3}


@given(HEATMAPS, st.integers(2, 4))
def test_features_do_not_depend_on_the_size_of_a_cell(signed, times):
    fine = heatmap_features(finer(signed, times), 120 / times)
    assert fine == pytest.approx(heatmap_features(signed, 120), abs=1e-6)


@given(HEATMAPS)
def test_a_region_has_a_valid_outline_of_its_own_area_around_its_peak(signed):
    for region in Regions(signed, 0.5).largest():
        assert region.outline.is_valid
        assert region.outline.area == region.area
        assert shapely.contains_xy(region.outline, *region.peak)


@pytest.mark.parametrize("name", ["tumor_076_prob_new.png", "tumor_110_prob.png"])
def test_real_heatmaps_measure_as_in_scikit_image(data, name):
    measure = pytest.importorskip("skimage.measure")
    tumour = np.array(Image.open(data / "camelyon16/heatmaps" / name), np.float32) / 255
    signed = np.where(tumour > 0.5, tumour, tumour - 1) * (tumour > 0)
    features = heatmap_features(signed, 1000)

    regions = measure.regionprops(measure.label(tumour > 0.5, connectivity=2), tumour)
    assert features["tumour_regions"] == len(regions) > 2
    assert features["area_share_90"] == (tumour > 0.9).sum() / (tumour > 0).sum()
    regions.sort(key=lambda region: -region.area)
    for prefix, region in zip(("first", "second"), regions, strict=False):
        # scikit-image takes a cell for a point. Cut finely, its points fill our squares.
        (fine,) = measure.regionprops(finer(region.image, 8).astype(int))
        exact = {
            "area_mm2": region.area,
            "extent": region.extent,
            "box_area_mm2": region.area_bbox,
            "major_axis_mm": math.sqrt(region.axis_major_length**2 + 16 / 12),
            "max_probability": region.intensity_max,
            "mean_probability": region.intensity_mean,
            "min_probability": region.intensity_min,
            "aspect_ratio": region.image.shape[1] / region.image.shape[0],
        }
        for expected, tolerance in (
            (exact, 1e-6),
            ({"eccentricity": fine.eccentricity, "solidity": fine.solidity}, 5e-3),
        ):
            ours = {key: features[f"{prefix}_{key}"] for key in expected}
            assert ours == pytest.approx(expected, rel=tolerance)
