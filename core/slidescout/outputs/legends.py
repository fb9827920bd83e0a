"""Adds a title and a key below a picture, so that it stands alone."""

from PIL import Image, ImageDraw, ImageFont

from slidescout_contracts import Layer

from .pictures import palette

LINE = 28
SWATCH = 16
MIN_WIDTH = 480


def with_legend(picture: Image.Image, layer: Layer) -> Image.Image:
    width = max(picture.width, MIN_WIDTH)
    legend = Image.new("RGB", (width, LINE * (len(layer.categories) + 2)), "white")
    pen = ImageDraw.Draw(legend)
    pen.font = ImageFont.load_default(SWATCH)

    def write(text: str, x: float, y: int) -> float:
        pen.text((x, y + SWATCH / 2), text, "black", anchor="lm")
        return x + pen.textlength(text) + SWATCH / 2

    y = SWATCH // 2
    x = write(layer.title, SWATCH / 2, y) + SWATCH
    if layer.categories:
        for name, colour in zip(layer.categories, layer.colours, strict=True):
            if x + pen.textlength(name) + 2 * SWATCH > width:
                x, y = SWATCH / 2, y + LINE
            pen.rectangle((x, y, x + SWATCH, y + SWATCH), colour, outline="grey")
            x = write(name, x + SWATCH * 1.3, y) + SWATCH / 2
    else:
        x = write(f"{layer.limits[0]:g}", x, y)
        ramp = Image.fromarray(palette(layer)[None]).resize((160, SWATCH))
        legend.paste(ramp, (int(x), y))
        write(f"{layer.limits[1]:g}", x + ramp.width + SWATCH / 2, y)

    sheet = Image.new("RGB", (width, picture.height + y + LINE), "white")
    sheet.paste(picture)
    sheet.paste(legend, (0, picture.height))
    return sheet
