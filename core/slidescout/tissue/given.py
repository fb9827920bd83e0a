"""The user's own tissue mask: an image of the whole slide, or outlines."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from slidescout_contracts import DataError, Mask, Raster, SlideGeometry

from ..annotations.groups import ALL_OTHERS, EXCLUDE
from ..annotations.reading import read_annotations

_OUTLINE_SUFFIXES = (".xml", ".geojson", ".json")
MASK_SUFFIXES = (".png", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg", *_OUTLINE_SUFFIXES)

MAX_PIXELS = 80_000_000
_SHAPE_TOLERANCE = 0.01
_FRACTION_BITS = 4


@dataclass(frozen=True)
class GivenMask:
    """A `TissueMethod` that reads its answer from a file."""

    path: Path
    groups: Mapping[str, str]

    def detect(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> Raster[np.bool_]:
        if not self.path.is_file():
            raise DataError(f"{self.path}: no such mask file. Check the path.")
        if self.path.suffix.lower() in _OUTLINE_SUFFIXES:
            return overview.with_values(self._outlined(overview, geometry))
        return overview.with_values(self._pictured(overview, geometry))

    def _outlined(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> Mask:
        import cv2  # Slow to import, and a cohort's main process needs only the suffixes.

        groups = {ALL_OTHERS: "tissue", "ignore*": EXCLUDE, **self.groups}
        regions = read_annotations(self.path, geometry, groups).regions
        if not regions:
            raise DataError(f"{self.path}: outlines no area. Draw around the tissue to analyse.")
        rings = shapely.get_rings(shapely.get_parts(shapely.union_all([*regions.values()])))
        cells = [shapely.get_coordinates(ring) / overview.cell - 0.5 for ring in rings]
        corners = [np.rint(each * 2**_FRACTION_BITS).astype(np.int32) for each in cells]
        mask = np.zeros(overview.values.shape[:2], np.uint8)
        cv2.fillPoly(mask, corners, [1], shift=_FRACTION_BITS)
        return mask > 0

    def _pictured(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> Mask:
        mask = self._read_picture()
        height, width = mask.shape
        across, down = geometry.width / width, geometry.height / height
        if abs(across / down - 1) > _SHAPE_TOLERANCE + 1 / min(width, height):
            raise DataError(
                f"{self.path}: is {width} x {height} px, which is not the shape of the slide "
                f"({geometry.width} x {geometry.height}). Give a mask of the whole slide."
            )
        rows, columns = overview.values.shape[:2]
        shares = Image.fromarray(mask * np.uint8(255)).resize((columns, rows), Image.Resampling.BOX)
        return np.asarray(shares) > 127

    def _read_picture(self) -> Mask:
        too_large = f"{self.path}: has over {MAX_PIXELS:,} pixels. Save the mask smaller."
        try:
            with Image.open(self.path) as picture:
                if picture.width * picture.height > MAX_PIXELS:
                    raise DataError(too_large)
                values = _brightness(picture)
        except Image.DecompressionBombError as error:
            raise DataError(too_large) from error
        except (OSError, ValueError, SyntaxError) as error:
            raise DataError(f"{self.path}: is not a mask image. Save it as PNG.") from error
        if values.min() > 0 and values.min() != values.max():
            raise DataError(
                f"{self.path}: has no black, so it is no mask. Make all but the tissue black."
            )
        return values > 0


def _brightness(picture: Image.Image) -> np.ndarray:
    if picture.format == "JPEG":  # Its black is not quite black.
        return np.asarray(picture.convert("L")) > 127
    if picture.mode != "P" and len(picture.getbands()) == 1:
        return np.asarray(picture)
    pixels = np.asarray(picture.convert("RGBA"))
    return pixels[..., :3].max(axis=2) * (pixels[..., 3] > 127)
