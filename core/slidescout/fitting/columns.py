"""Which columns of a table are features. One that gives the answer away never is."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import DataError, Mask
from slidescout_contracts.fitting import SETTINGS_COLUMN

from ..tables import UserTable
from .labelling import LABEL_HEADINGS

# With a unit too, so that a column of `0.5 mm` is refused, and not passed over as text.
_NUMBER = re.compile(r"[-+]?[\d.,'\s]*\d\.?(e[-+]?\d+)?(\s?(%|[µμucm]m|px)[2²]?)?", re.IGNORECASE)
# Slides are often numbered class by class, so a number of any kind can stand for the label.
_NUMBERING = re.compile(
    r"|unnamed_\d+|level_\d+|(.+_)?(id|idx|index)|fold|split|fully_annotated"
    r"|no|nr|num|number|(row|line|slide|case|patient)(_?(no|nr|num|number))?"
)
_ROWS_THAT_SHOW_COUNTING = 5
_CODES_FOR_CLASSES = (-1, 0, 1, 2)
_OURS = ("slide", "patient", SETTINGS_COLUMN)


def choose_features(
    tables: Sequence[UserTable], has_tumour: Mask, label_column: str | None
) -> tuple[list[str], dict[str, str]]:
    """The features, and why each other column is left out."""
    features, left_out = [], {}
    for column in dict.fromkeys(column for table in tables for column in table.columns):
        if column in _OURS:
            continue
        if column == label_column or column in LABEL_HEADINGS:
            left_out[column] = "a label"
        elif why := _why_not(tables, column, has_tumour):
            left_out[column] = why
        else:
            features.append(column)
    return features, left_out


def values_of(tables: Sequence[UserTable], features: Sequence[str]) -> NDArray[np.float32]:
    """All tables' rows, as `[slides, features]`."""
    columns = [np.concatenate([_numbers(table, name) for table in tables]) for name in features]
    return np.column_stack(columns).astype(np.float32)


def _why_not(tables: Sequence[UserTable], column: str, has_tumour: Mask) -> str | None:
    if _NUMBERING.fullmatch(column):
        return "a numbering"
    if not any(_NUMBER.fullmatch(text) for table in tables for text in table.texts(column)):
        return "no numbers"
    parts = [_numbers(table, column) for table in tables]
    if any(_counts_rows(part) for part in parts):
        return "a numbering"
    return "the same as the label" if _codes_label(np.concatenate(parts), has_tumour) else None


def _counts_rows(values: NDArray[np.float64]) -> bool:
    return len(values) >= _ROWS_THAT_SHOW_COUNTING and bool((np.diff(np.sort(values)) == 1).all())


def _codes_label(values: NDArray[np.float64], has_tumour: Mask) -> bool:
    tumour, normal = set(values[has_tumour]), set(values[~has_tumour])
    return len(tumour) == len(normal) == 1 and len((tumour | normal) & {*_CODES_FOR_CLASSES}) == 2


def _numbers(table: UserTable, column: str) -> NDArray[np.float64]:
    if column not in table.columns:
        raise DataError(
            f"{table.path}: has no column '{column}', which another table has. "
            "Give all tables the same features."
        )
    values = table.numbers(column)
    for row in np.flatnonzero(np.abs(values) > np.finfo(np.float32).max).tolist():
        raise table.error(row, f"{column} is too large for a forest. Scale it down.")
    return values
