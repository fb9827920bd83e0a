"""Registers the built-in reader."""

from collections.abc import Iterator

from slidescout_contracts import Options, Plugin, hookimpl
from slidescout_contracts.reading import Reader


class OpenSlideOptions(Options):
    """Every format that OpenSlide knows, with a fast path for tiled JPEG slides."""


def _openslide(_: OpenSlideOptions) -> Reader:
    from .openslide_reader import OpenSlideReader

    return OpenSlideReader()


@hookimpl
def register_readers() -> Iterator[Plugin[Reader]]:
    yield Plugin("openslide", OpenSlideOptions, _openslide)
