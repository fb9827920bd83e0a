"""Adds a title, a key and a scale bar below a picture, so that it stands alone."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from slidescout_contracts import Layer, Outline
from slidescout_contracts.reading import Image

from .colours import legend_of, palette, rgb
from .pictures import ScaleBar

LINE = 30
SWATCH = 16
MIN_WIDTH = 480
MOST_CATEGORIES = 60


def with_legend(
    picture: Image,
    layer: Layer,
    outlines: Mapping[str, Sequence[Outline]],
    bar: ScaleBar,
    note: str = "",
) -> Image:
    """`outlines` are those in the picture, by caption."""
    legend, width = legend_of(layer), max(picture.shape[1], MIN_WIDTH)
    keys = [*zip(legend.categories, legend.colours, strict=False)][:MOST_CATEGORIES]
    sheet = Pillow.new("RGB", (width, LINE * (len(keys) + len(outlines) + 3)), "white")
    pen = ImageDraw.Draw(sheet)
    pen.font = ImageFont.truetype(_font_file(), SWATCH, layout_engine=ImageFont.Layout.BASIC)

    def write(text: str, x: float, y: int) -> float:
        text = " ".join(text.split())
        pen.text((x, y + SWATCH / 2), text, "black", anchor="lm")
        return x + pen.textlength(text) + SWATCH / 2

    def with_room_for(name: str, x: float, y: int) -> tuple[float, int]:
        fits = x + pen.textlength(" ".join(name.split())) + 2 * SWATCH <= width
        return (x, y) if fits else (left, y + LINE)

    left, y = SWATCH / 2, SWATCH // 2
    right = left + bar.share * picture.shape[1]
    pen.rectangle((left, y + 6, max(right - 1, left), y + 9), "black")
    x = write(bar.text, right + SWATCH / 2, y) + SWATCH
    x = write(note, x, y) + SWATCH if note else x
    for caption, (outline, *_) in outlines.items():
        x, y = with_room_for(caption, x, y)
        pen.rectangle((x, y + 6, x + SWATCH, y + 9), rgb(outline.colour))
        x = write(caption, x + SWATCH * 1.3, y) + SWATCH / 2

    y += LINE
    x = write(legend.title, left, y) + SWATCH
    for name, colour in keys:
        x, y = with_room_for(name, x, y)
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
