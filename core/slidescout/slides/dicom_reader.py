"""Opens with wsidicom the DICOM slides that OpenSlide refuses."""

import logging
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from slidescout_contracts import SlideError
from slidescout_contracts.reading import Level, Reader, StatedScale

from .decoders import Decoder, Encoded, Jpeg2000Decoder, JpegDecoder, OtherDecoder
from .dicom_series import require_whole_series, series_files
from .encoded import EncodedTiles, encoded_planes
from .refusals import damaged, not_brightfield, require_manageable_tiles

if TYPE_CHECKING:
    from wsidicom.instance import WsiDicomImageData

_JPEG = "1.2.840.10008.1.2.4.50"
_JPEG_2000 = ("1.2.840.10008.1.2.4.90", "1.2.840.10008.1.2.4.91")
_SIZES = ("Columns", "Rows", "TotalPixelMatrixColumns", "TotalPixelMatrixRows")
_COUNTS = ("TotalPixelMatrixFocalPlanes", "NumberOfOpticalPaths")

# Their remarks quote the values of tags, which can identify a patient.
warnings.filterwarnings("ignore", module="pydicom")
logging.getLogger("wsidicom").addHandler(logging.NullHandler())


class DicomReader(Reader):
    priority = -30

    def open(self, path: Path) -> DicomSlide | None:
        with path.open("rb") as file:
            if file.read(132)[128:] != b"DICM":
                return None
        require_whole_series(path)
        if find_spec("wsidicom") is None:
            raise SlideError(
                f"{path}: OpenSlide cannot open this DICOM file. wsidicom may: "
                'run pip install ".[dicom]" in the checkout.'
            )
        try:
            return DicomSlide(path)
        except SlideError:
            raise
        except Exception as error:  # Its messages can quote the file's free text.
            raise SlideError(
                f"{path}: not a whole-slide DICOM series, or one that is truncated or damaged. "
                "Copy all of its files again."
            ) from error


class DicomSlide:
    bounds_origin = (0, 0)

    def __init__(self, path: Path) -> None:
        from wsidicom import WsiDicom

        files = series_files(path)
        for file in files:
            _require_sound_sizes(file)
        self._slide = WsiDicom.open(files)
        try:
            self._describe(path)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._slide.close()

    def _describe(self, path: Path) -> None:
        stored = self._slide.pyramid.levels
        images = [level.default_instance.image_data for level in stored]
        if (images[0].samples_per_pixel, images[0].bits) != (3, 8):
            raise not_brightfield(path, "it has no 8-bit red, green and blue channels")
        # wsidicom numbers its levels by powers of two.
        self.levels = [
            Level(level.size.width, level.size.height, 2.0 ** (level.level - stored[0].level))
            for level in stored
        ]
        self.planes = [
            plane
            for index, image in enumerate(images)
            for plane in encoded_planes(_tiles(image), self.levels, index)
        ]
        mpp = stored[0].mpp
        self.scales = [StatedScale(mpp.width, mpp.height, "dicom metadata")] if mpp else []


def _require_sound_sizes(path: Path) -> None:
    """wsidicom multiplies them unchecked, and text times a large number fills the memory."""
    from pydicom import dcmread

    header = dcmread(path, stop_before_pixels=True, specific_tags=[*_SIZES, *_COUNTS])
    sizes = [header.get(tag, 1) for tag in _SIZES]
    counts = [header.get(tag) or 1 for tag in _COUNTS]
    if not all(isinstance(each, int) and each > 0 for each in sizes + counts):
        raise damaged(path)
    require_manageable_tiles(path, [(sizes[0], sizes[1])])


def _tiles(image: WsiDicomImageData) -> EncodedTiles:
    from wsidicom.geometry import Point

    columns, z, optical_path = image.tiled_size.width, image.default_z, image.default_path

    def fetch(index: int) -> Encoded | None:
        place = Point(index % columns, index // columns), z, optical_path
        try:
            return b"" if image.is_sparse(*place) else image.get_encoded_tile(*place) or None
        except Exception:  # Whatever is wrong with this frame, the others may be sound.
            return None

    tile = image.tile_size.width, image.tile_size.height
    return EncodedTiles(tile, columns, lambda some: list(map(fetch, some)), _decoder(image, tile))


def _decoder(image: WsiDicomImageData, tile: tuple[int, int]) -> Decoder:
    ycbcr = image.photometric_interpretation.startswith("YBR")
    if image.transfer_syntax == _JPEG:
        return JpegDecoder(tile, ycbcr)
    if image.transfer_syntax in _JPEG_2000:
        return Jpeg2000Decoder(tile, ycbcr)
    return OtherDecoder(tile, "wsidicom", lambda data: np.asarray(image.decoder.decode(data)))
