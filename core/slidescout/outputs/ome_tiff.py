"""A layer's values as a pyramidal OME-TIFF that starts at the slide's corner."""

import io
import math
import uuid
from dataclasses import replace

import numpy as np
import tifffile

from slidescout_contracts import Layer, Raster, SlideGeometry

from .asap import xml_text
from .shrinking import halved

TILE = 256


def layer_ome_tiff(layer: Layer, geometry: SlideGeometry) -> bytes:
    levels = [replace(layer, raster=_from_corner(layer.raster, geometry))]
    while len(levels) < 2 or max(levels[-1].raster.values.shape) > TILE:
        levels.append(halved(levels[-1]))
    mpp = levels[0].raster.cell * geometry.mpp
    key = ", ".join(f"{index}: {name}" for index, name in enumerate(layer.categories))
    metadata = {
        "axes": "YX",
        "Name": xml_text(layer.title),
        "Description": xml_text(key or "From {:g} to {:g}".format(*layer.limits)),
        "PhysicalSizeX": mpp,
        "PhysicalSizeY": mpp,
        # tifffile's own would hold this computer's network address.
        "UUID": uuid.uuid4().urn,
    }
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer, ome=True) as tiff:
        for index, level in enumerate(levels):
            per_cm = 10_000 / mpp / 2**index
            tiff.write(
                level.raster.values,
                photometric="minisblack",
                tile=(TILE, TILE),
                compression="zlib",
                resolution=(per_cm, per_cm),
                resolutionunit="centimeter",
                subifds=None if index else len(levels) - 1,
                subfiletype=int(index > 0),
                metadata=None if index else metadata,
            )
    return buffer.getvalue()


def _from_corner(raster: Raster[np.float32], geometry: SlideGeometry) -> Raster[np.float32]:
    """Viewers ignore an offset, so cells are split until the raster's origin falls on an edge."""
    offset = np.array(raster.origin) / raster.cell
    split = next(n for n in (1, 2, 4, 8) if abs(offset - np.rint(offset * n) / n).max() <= 1 / 16)
    cell = raster.cell / split
    sides = zip((geometry.width, geometry.height), offset, raster.values.shape[::-1], strict=True)
    columns, rows = (
        np.floor((np.arange(math.ceil(extent / cell)) + 0.5) / split - start).clip(-1, count)
        for extent, start, count in sides
    )
    framed = np.pad(raster.values, 1, constant_values=np.nan)
    return Raster(framed[np.ix_(rows.astype(int) + 1, columns.astype(int) + 1)], cell)
