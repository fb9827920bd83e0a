"""A table of each slide's true tumour-stroma ratio."""

from dataclasses import replace
from pathlib import Path

from slidescout_contracts import DataError

from ..annotations.slide_labels import SLIDE_HEADINGS
from ..slides.names import slide_key
from ..tables import read_table

_STROMA, _TUMOUR = "stroma_fraction", "tumour_fraction"


def read_ratios(path: Path) -> dict[str, float]:
    """Stroma fractions by `slide_key`. Slides with an empty cell are left out."""
    table = read_table(
        path,
        required={"slide": SLIDE_HEADINGS},
        optional={_STROMA: (), _TUMOUR: ("tumor_fraction",)},
    )
    column = next((each for each in (_STROMA, _TUMOUR) if each in table.columns), None)
    if column is None:
        raise DataError(
            f"{path}: has no column {_STROMA}, S/(T+S), or {_TUMOUR}, T/(T+S). "
            "Head the ratios with the one that they are: 'TSR' is used for both."
        )
    cells = zip(table.rows, table.texts("slide"), table.texts(column), strict=True)
    table = replace(table, rows=[row for row, slide, text in cells if slide and text])
    values = table.numbers(column).tolist()
    ratios: dict[str, float] = {}
    for row, (slide, value) in enumerate(zip(table.texts("slide"), values, strict=True)):
        if not 0 <= value <= 1:
            raise table.error(row, f"{column} is {value:g}. Write a fraction from 0 to 1.")
        stroma = value if column == _STROMA else 1 - value
        if ratios.setdefault(slide_key(slide), stroma) != stroma:
            raise table.error(row, f"{slide} is listed before, with another value. Keep one row.")
    return ratios
