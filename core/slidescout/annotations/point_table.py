"""A CSV table of labelled points, in level-0 pixels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely

from slidescout_contracts import DataError

from ..tables import read_table
from .marks import Mark, checked


def point_marks(path: Path) -> Iterator[Mark]:
    table = read_table(
        path,
        required={"x": ("x_px",), "y": ("y_px",)},
        optional={
            "label": ("class", "classification", "group", "category", "type", "name"),
            "slide": ("slide_id", "slide_name", "image"),
        },
        headerless=("x", "y", "label"),
    )
    if len(set(table.texts("slide"))) > 1:
        raise DataError(f"{path}: holds the points of several slides. Save one file for each.")
    points = checked(np.column_stack([table.numbers("x"), table.numbers("y")]))
    for point, label in zip(points, table.texts("label"), strict=True):
        yield Mark(shapely.Point(point), (label,))
