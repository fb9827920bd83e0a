"""Coarser copies of a layer."""

from dataclasses import replace

import numpy as np

from slidescout_contracts import Layer, Raster


def halved(layer: Layer) -> Layer:
    """Four cells become one with their highest value, so that a small lesion stays in sight.

    Categories have no order, so the first that is not clear is kept.
    """
    raster = layer.raster
    padding = [(0, side % 2) for side in raster.values.shape]
    cells = np.pad(raster.values.astype(np.float32), padding, constant_values=np.nan)
    merged, *others = (cells[row::2, column::2] for row in (0, 1) for column in (0, 1))
    for other in others:
        keeps_first = layer.categories
        merged = (
            np.where(np.isnan(merged), other, merged) if keeps_first else np.fmax(merged, other)
        )
    return replace(layer, raster=Raster(merged, 2 * raster.cell, raster.origin))


def no_finer_than(layer: Layer, cell: float) -> Layer:
    while layer.raster.cell < cell:
        layer = halved(layer)
    return layer
