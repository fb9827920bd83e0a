"""Reads users' CSV tables, however their spreadsheet saved them."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import DataError, limited

from .csv_rows import Row, first_rows, split_rows
from .spelling import folded, number

MAX_MB = 100

# The comma comes last: beside another separator, it is a decimal mark.
_SEPARATORS = "\t;|,"
_REMARK = re.compile(r"[(\[].*")


@dataclass(frozen=True)
class UserTable:
    """The rows below the header. Columns that were not asked for go by their `plain` heading."""

    path: Path
    separator: str
    columns: Sequence[str]
    rows: Sequence[Row]
    has_headings: bool = True

    def texts(self, column: str) -> list[str]:
        """A column's cells. They are empty if the table has no such column."""
        if self.columns.count(column) > 1:
            raise DataError(f"{self.path}: has two '{column}' columns. Remove one.")
        if column not in self.columns:
            return [""] * len(self.rows)
        place = self.columns.index(column)
        return [cells[place] if place < len(cells) else "" for _, cells in self.rows]

    def numbers(self, column: str) -> NDArray[np.float64]:
        values = np.empty(len(self.rows))
        for row, text in enumerate(self.texts(column)):
            readings = {number(text, mark) for mark in self._decimal_marks} - {None}
            if not readings:
                raise self.error(row, f"{column} is '{text}', not a number. Correct it.")
            if len(readings) > 1:
                raise self.error(
                    row,
                    f"'{text}' may have a decimal mark or a thousands separator. "
                    "Save the table with decimal points, and with commas between its columns.",
                )
            values[row] = readings.pop()
        return values

    def error(self, row: int, problem: str) -> DataError:
        if row == 0 and not self.has_headings:
            problem += f" If this is a row of headings, name them {', '.join(self.columns[:2])}."
        return DataError(f"{self.path}, line {self.rows[row][0]}: {problem}")

    @cached_property
    def _decimal_marks(self) -> str:
        """The one mark that the table's numbers show, or else those that it may use."""
        marked = {cell for _, cells in self.rows for cell in cells if "." in cell or "," in cell}
        fitting = {"".join(m for m in ".," if number(cell, m) is not None) for cell in marked}
        if len(shown := fitting & {".", ","}) == 1:
            return shown.pop()
        has_commas = any("," in cell and number(cell, ",") for cell in marked)
        return ".," if has_commas or self.separator == ";" else "."


def read_table(
    path: Path,
    required: Mapping[str, Sequence[str]],
    optional: Mapping[str, Sequence[str]] | None = None,
    headerless: Sequence[str] = (),
) -> UserTable:
    """Read a table whose columns are given as `{name: its other headings}`.

    The header is the first row that has every required column; titles above it are skipped.
    A file with no such row has the columns `headerless`, if any are given.
    """
    text = read_text(path)
    names = {
        plain(heading): name
        for name, others in {**(optional or {}), **required}.items()
        for heading in (name, *others)
    }
    openings = {each: first_rows(path, text, each) for each in _SEPARATORS}
    for separator, opening in openings.items():
        for place, (_, cells) in enumerate(opening):
            columns = _columns(cells, names, optional or {})
            if len(cells) > 1 and set(required) <= set(columns):
                below = islice(split_rows(path, text, separator), place + 1, None)
                body = [row for row in below if row[1] != cells]
                return _without_overlong_rows(UserTable(path, separator, columns, body))
    separator = max(_SEPARATORS, key=lambda each: _regularity(openings[each]))
    if not headerless or not _regularity(openings[separator]):
        list(split_rows(path, text, ","))  # It raises the cause, if the table breaks off.
        raise DataError(f"{path}: has no row of headings with {', '.join(required)}. Add one.")
    rows = dropwhile(lambda row: sum(map(bool, row[1])) < 2, split_rows(path, text, separator))
    return _without_overlong_rows(UserTable(path, separator, headerless, list(rows), False))


def plain(heading: str) -> str:
    """A heading without its letter case, spacing or punctuation: `Slide ID` is `slide_id`."""
    return "_".join(re.findall(r"[^\W_]+", folded(heading)))


def read_text(path: Path) -> str:
    text = limited.read_text(path, MAX_MB, DataError)
    if "\0" in text:
        raise DataError(f"{path}: holds a NUL character, so it is not text. Save it as CSV UTF-8.")
    return text


def _columns(cells: Sequence[str], names: dict[str, str], optional: Container[str]) -> list[str]:
    """Of two headings for one column, such as `label` and `class`, the earlier name wins."""
    headings = [plain(cell) for cell in cells]
    for place, cell in enumerate(cells):
        # Nobody would notice that `MPP (µm/px)` was passed over. `x (µm)` must be refused.
        if names.get(bare := plain(_REMARK.sub("", cell)), "") in optional:
            headings[place] = headings[place] if bare in headings else bare
    winners = {name: heading for heading, name in reversed(names.items()) if heading in headings}
    renamed = {heading: name for name, heading in winners.items()}
    return [renamed.get(heading, heading) for heading in headings]


def _regularity(rows: Sequence[Row]) -> int:
    """How many rows share the commonest number of cells, if that is several."""
    return max(Counter(len(cells) for _, cells in rows if len(cells) > 1).values(), default=0)


def _without_overlong_rows(table: UserTable) -> UserTable:
    for row, (_, cells) in enumerate(table.rows):
        if any(cells[len(table.columns) :]):
            raise table.error(
                row,
                f"more cells than the columns {', '.join(table.columns)}. Give each column a "
                f"heading, and quote any cell that holds {table.separator!r}.",
            )
    return table
