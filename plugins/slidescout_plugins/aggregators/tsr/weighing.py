"""Methods that count some patches for more than others, so that they too are one ratio."""

from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from slidescout_contracts import STROMA, TUMOUR, Microns, Observations, Scene

from ...spatial.cells import box_sums
from ...spatial.outlines import inside


def sliding_mean(
    scene: Scene, sample: Observations, roi: shapely.Geometry, side_um: Microns
) -> Observations:
    """The sample, weighed so that its ratio is the mean ratio of a box centred on each ROI tile.

    A box gives each of its patches a share of 1/(T+S), and a patch sums the shares it is given.
    """
    tiles, blurred, sample = scene.tiles, sample[sample.blurred], sample[~sample.blurred]
    counted = sample[(sample.weight > 0) & (sample.called(TUMOUR) | sample.called(STROMA))]
    if not len(counted):
        return blurred
    side = scene.geometry.pixels(side_um) / tiles.cell
    places, totals = tiles.index(counted.centres), np.zeros(tiles.values.shape)
    np.add.at(totals, places, counted.weight)
    totals = box_sums(totals, side)
    # Running sums leave rounding errors in empty boxes.
    boxes = tiles.values & (totals > counted.weight.min() / 2)
    boxes[boxes] = inside(roi, tiles.centres(boxes))
    shares = np.divide(1, totals, out=np.zeros_like(totals), where=boxes)
    return reweighted(counted, box_sums(shares, side)[places].clip(0)).extended(blurred)


def reweighted(sample: Observations, gains: NDArray[np.floating]) -> Observations:
    """Multiply the weights by `gains`. Their sum is then how many tiles still have a say (Kish)."""
    weights = sample.weight * gains
    scale = weights.sum() / (weights * gains).sum() if weights.any() else 0
    return replace(sample, weight=weights * scale)
