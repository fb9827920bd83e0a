"""Reads the few numbers that we need from an OME-TIFF's XML."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from slidescout_contracts.reading import StatedScale

from .levels import Size

_MICRONS_IN = {"pm": 1e-6, "nm": 1e-3, "µm": 1, "μm": 1, "um": 1, "mm": 1e3, "cm": 1e4, "m": 1e6}


@dataclass(frozen=True)
class OmeImage:
    size: Size
    channels: int
    scale: StatedScale | None


def ome_images(description: str) -> list[OmeImage]:
    """Empty for what is not sound OME-XML."""
    try:
        return [_image(each) for each in fromstring(description).iterfind("{*}Image/{*}Pixels")]
    except ParseError, KeyError, ValueError:
        return []


def _image(pixels: Element) -> OmeImage:
    width, height, channels = (max(1, int(pixels.attrib[f"Size{axis}"])) for axis in "XYC")
    try:
        x, y = (
            float(pixels.attrib[name]) * _MICRONS_IN[pixels.get(f"{name}Unit", "µm")]
            for name in ("PhysicalSizeX", "PhysicalSizeY")
        )
    except KeyError, ValueError:
        return OmeImage((width, height), channels, None)
    return OmeImage((width, height), channels, StatedScale(x, y, "OME metadata"))
