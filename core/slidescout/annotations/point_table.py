"""A CSV table of labelled points, in level-0 pixels."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely

from slidescout_contracts import DataError

from ..tables import UserTable, read_table
from .marks import Mark, checked

_QUPATH_COLUMNS = {"x", "y", "c", "z", "t", "label", "name", "color", ""}


def point_marks(path: Path, qupath_origin: tuple[int, int]) -> Iterator[Mark]:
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
    if _is_from_qupath(table):
        points += qupath_origin
    rows = defaultdict(list)
    for row, label in enumerate(table.texts("label")):
        rows[label].append(row)
    for label, its_rows in rows.items():
        yield Mark(shapely.MultiPoint(points[its_rows]), (label,))


def _is_from_qupath(table: UserTable) -> bool:
    """Its points tool ends each heading with a tab, the last one too."""
    columns = {*table.columns}
    return table.separator == "\t" and columns <= _QUPATH_COLUMNS and bool(columns & {"color", ""})
