import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slidescout_contracts import Raster, Scene, SlideGeometry
from tests.support.scenes import GLASS, OTHER, SIDE, examine


def scene(mask, cell=10, side=40):
    geometry = SlideGeometry(mask.shape[1] * cell, mask.shape[0] * cell, 0.5)
    return Scene(geometry, Raster(mask, cell), side)


def test_a_patch_is_on_tissue_from_a_quarter_of_its_area():
    mask = np.zeros((4, 8), bool)
    mask[0, :4] = True
    mask[0, 4:7] = True
    assert scene(mask).on_tissue(np.array([[0, 0], [40, 0]])).tolist() == [True, False]


@given(st.integers(1, 30), st.integers(1, 30), st.integers(5, 90), st.integers(5, 90))
def test_a_lattice_steps_from_the_corner_and_keeps_centres_on_the_slide(rows, columns, side, step):
    full = scene(np.ones((rows, columns), bool), side=side)
    xy = full.corners(full.lattice(step).centres())
    expected = [
        [x, y]
        for y in range(0, rows * 10, step)
        for x in range(0, columns * 10, step)
        if x + side / 2 < columns * 10 and y + side / 2 < rows * 10
    ]
    assert xy.tolist() == expected


@pytest.mark.parametrize(("stride", "patches"), [(1, 16), (0.5, 49), (2, 4)])
def test_the_grid_takes_any_stride_and_weighs_patches_by_their_area(stride, patches):
    layout = np.full((4, 4), OTHER)
    seen = examine(layout, sampler={"name": "grid", "stride": stride}, aggregators=[]).observations
    assert len(seen) == patches
    assert set(seen.weight) == {stride**2}


def test_the_grid_leaves_out_glass():
    layout = np.array([[OTHER, GLASS], [GLASS, OTHER]])
    assert examine(layout, sampler="grid").observations.xy.tolist() == [[0, 0], [SIDE, SIDE]]
