"""Registers the built-in readers."""

from collections.abc import Iterator

from slidescout_contracts import Options, Plugin, hookimpl
from slidescout_contracts.reading import Reader


class TiffOptions(Options):
    """OME-TIFF, and other tiled or plain TIFFs that are no scanner's own format."""


class OpenSlideOptions(Options):
    """Scanners' formats, through OpenSlide, with a fast path for Aperio and Philips."""


class DicomOptions(Options):
    """DICOM slides that OpenSlide refuses. Needs the `dicom` extra."""


class PictureOptions(Options):
    """PNG and JPEG pictures of a region. Needs --mpp."""


def _tiff(_: TiffOptions) -> Reader:
    from .tiff_reader import TiffReader

    return TiffReader()


def _openslide(_: OpenSlideOptions) -> Reader:
    from .openslide_reader import OpenSlideReader

    return OpenSlideReader()


def _dicom(_: DicomOptions) -> Reader:
    from .dicom_reader import DicomReader

    return DicomReader()


def _picture(_: PictureOptions) -> Reader:
    from .picture_reader import PictureReader

    return PictureReader()


@hookimpl
def register_readers() -> Iterator[Plugin[Reader]]:
    yield Plugin("tiff", TiffOptions, _tiff)
    yield Plugin("openslide", OpenSlideOptions, _openslide)
    yield Plugin("dicom", DicomOptions, _dicom)
    yield Plugin("picture", PictureOptions, _picture)
