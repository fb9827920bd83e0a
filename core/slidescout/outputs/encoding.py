"""Pictures as bytes, by the quickest encoders at hand."""

import io
import math
from base64 import b64encode
from typing import cast

import cv2
import numpy as np
import simplejpeg
from markupsafe import Markup
from PIL import Image as Pillow

from slidescout_contracts import Layer
from slidescout_contracts.reading import Image

from .colours import coloured, palette, palette_rows


def jpeg(pixels: Image, most_bytes: float = math.inf) -> bytes:
    for quality in (85, 75, 60, 40, 20, 5):
        content = simplejpeg.encode_jpeg(np.ascontiguousarray(pixels), quality, "RGB", "420")
        if len(content) <= most_bytes:
            break
    return cast(bytes, content)


def png(pixels: Image) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def layer_png(layer: Layer) -> bytes:
    """A pixel for each cell, clear where the cell is."""
    colours, buffer = palette(layer), io.BytesIO()
    if len(colours) < 256:
        picture = Pillow.fromarray(palette_rows(layer).astype(np.uint8))
        picture.putpalette(colours.tobytes() + bytes(3))
        picture.save(buffer, "PNG", transparency=len(colours), compress_level=3)
    else:
        Pillow.fromarray(coloured(layer)).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def data_url(content: bytes, image_format: str) -> Markup:
    return Markup(f"data:image/{image_format};base64,{b64encode(content).decode()}")
