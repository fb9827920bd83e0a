"""Registers the built-in tissue methods."""

from collections.abc import Iterator

from slidescout_contracts import Plugin, hookimpl
from slidescout_contracts.reading import TissueMethod

from .brightness import Brightness
from .options import BrightnessOptions, ColourOptions


def _colour(options: ColourOptions) -> TissueMethod:
    from .colour import Colour

    return Colour(options)


@hookimpl
def register_tissue_methods() -> Iterator[Plugin[TissueMethod]]:
    yield Plugin("colour", ColourOptions, _colour)
    yield Plugin("brightness", BrightnessOptions, Brightness)
