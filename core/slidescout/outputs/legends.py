"""Adds a title, a key and a scale bar below a picture, so that it stands alone."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from slidescout_contracts import Layer
from slidescout_contracts.reading import Image

from .colours import legend_of, palette
from .pictures import ScaleBar

LINE = 30
SWATCH = 16
MIN_WIDTH = 480
MOST_CATEGORIES = 60


def with_legend(picture: Image, layer: Layer, bar: ScaleBar, note: str = "") -> Image:
    legend, width = legend_of(layer), max(picture.shape[1], MIN_WIDTH)
    keys = [*zip(legend.categories, legend.colours, strict=False)][:MOST_CATEGORIES]
    sheet = Pillow.new("RGB", (width, LINE * (len(keys) + 3)), "white")
    pen = ImageDraw.Draw(sheet)
    pen.font = ImageFont.truetype(_font_file(), SWATCH, layout_engine=ImageFont.Layout.BASIC)

    def write(text: str, x: float, y: int) -> float:
        text = " ".join(text.split())
        pen.text((x, y + SWATCH / 2), text, "black", anchor="lm")
        return x + pen.textlength(text) + SWATCH / 2

    left, y = SWATCH / 2, SWATCH // 2
    right = left + bar.share * picture.shape[1]
    pen.rectangle((left, y + 6, max(right - 1, left), y + 9), "black")
    write(note, write(bar.text, right + SWATCH / 2, y) + SWATCH, y)

    y += LINE
    x = write(legend.title, left, y) + SWATCH
    for name, colour in keys:
        if x + pen.font.getlength(name) + 2 * SWATCH > width:
            x, y = left, y + LINE
        pen.rectangle((x, y, x + SWATCH, y + SWATCH), colour, outline="grey")
        x = write(name, x + SWATCH * 1.3, y) + SWATCH / 2
    if not keys:
        x = write(legend.low, x, y)
        ramp = Pillow.fromarray(palette(layer)[None]).resize((120, SWATCH))
        sheet.paste(ramp, (int(x), y))
        write(legend.high, x + ramp.width + SWATCH / 2, y)

    margin = ((0, 0), (0, width - picture.shape[1]), (0, 0))
    return np.vstack([np.pad(picture, margin, constant_values=255), np.asarray(sheet)[: y + LINE]])


def _font_file() -> Path:
    """Pillow's own font has no µ. This one is found without the slow import of its package."""
    spec = find_spec("matplotlib")
    assert spec
    return Path(str(spec.origin)).with_name("mpl-data") / "fonts" / "ttf" / "DejaVuSans.ttf"
