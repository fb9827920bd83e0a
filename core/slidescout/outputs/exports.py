"""Files for other programs, made from a stored result.

Their names have two dots, which no file of a run has.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING

from .asap import outlines_asap
from .geojson import tiles_geojson
from .ome_tiff import layer_ome_tiff
from .overlays import Overlays

if TYPE_CHECKING:
    from ..evaluation.cases import StoredCase


def exported_files(case: StoredCase, formats: Collection[str]) -> dict[str, bytes]:
    geometry, overlays, files = case.geometry, Overlays.read(case.folder), {}
    if "qupath" in formats:
        seen = case.observations
        tiles = tiles_geojson(seen, overlays.class_colours(seen.classes), geometry)
        files["tiles.qupath.geojson"] = tiles.encode()
    if "asap" in formats:
        for key, outlines in overlays.outlines.items():
            files[f"{key}.asap.xml"] = outlines_asap(outlines)
    if "ome-tiff" in formats:
        for key, layer in overlays.layers.items():
            files[f"{key}.ome.tif"] = layer_ome_tiff(layer, geometry)
    return files
