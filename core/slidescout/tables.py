"""Reads users' CSV tables, however their spreadsheet saved them."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from slidescout_contracts import DataError

MAX_BYTES = 100_000_000

# The comma comes last: beside another separator, it is a decimal mark.
_SEPARATORS = "\t;|,"
_ROWS_SEARCHED = 50
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'\s]\d{3})+(,\d*)?"),
}

Row = tuple[int, list[str]]
"""A line number, and the cells there."""


@dataclass(frozen=True)
class UserTable:
    """The rows below the header. Columns that were not asked for go by their `plain` heading."""

    path: Path
    separator: str
    columns: Sequence[str]
    rows: Sequence[Row]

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
            readings = {_number(text, mark) for mark in self._decimal_marks} - {None}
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
        return DataError(f"{self.path}, line {self.rows[row][0]}: {problem}")

    @cached_property
    def _decimal_marks(self) -> str:
        """The one mark that the table's numbers show, or else those that it may use."""
        marked = {cell for _, cells in self.rows for cell in cells if "." in cell or "," in cell}
        fitting = {"".join(m for m in ".," if _number(cell, m) is not None) for cell in marked}
        if len(shown := fitting & {".", ","}) == 1:
            return shown.pop()
        has_commas = any("," in cell and _number(cell, ",") for cell in marked)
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
    openings = {each: list(islice(_rows(path, text, each), _ROWS_SEARCHED)) for each in _SEPARATORS}
    for separator, opening in openings.items():
        for place, (_, cells) in enumerate(opening):
            columns = _columns(cells, names)
            if len(cells) > 1 and set(required) <= set(columns):
                below = islice(_rows(path, text, separator), place + 1, None)
                body = [row for row in below if row[1] != cells]
                return _without_overlong_rows(UserTable(path, separator, columns, body))
    separator = max(_SEPARATORS, key=lambda each: _regularity(openings[each]))
    if not headerless or not _regularity(openings[separator]):
        raise DataError(f"{path}: has no row of headings with {', '.join(required)}. Add one.")
    rows = dropwhile(lambda row: sum(map(bool, row[1])) < 2, _rows(path, text, separator))
    return _without_overlong_rows(UserTable(path, separator, headerless, list(rows)))


def plain(heading: str) -> str:
    """A heading without its letter case, spacing or punctuation: `Slide ID` is `slide_id`."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def read_text(path: Path) -> str:
    try:
        require_small(path)
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise DataError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except UnicodeError as error:
        raise DataError(f"{path}: is not UTF-8 text. Save it again, as UTF-8.") from error


def require_small(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise DataError(f"{path}: is over the limit of {MAX_BYTES // 10**6} MB. Make it smaller.")


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error as error:
        raise DataError(f"{path}, line {reader.line_num}: {error}. Save it as CSV.") from error


def _columns(cells: Sequence[str], names: dict[str, str]) -> list[str]:
    """Of two headings for one column, such as `label` and `class`, the earlier name wins."""
    headings = [plain(cell) for cell in cells]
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


def _number(text: str, decimal_mark: str) -> float | None:
    other_mark = "," if decimal_mark == "." else "."
    if _GROUPED[decimal_mark].fullmatch(text):
        text = re.sub(rf"[{other_mark}'\s]", "", text)
    if other_mark in text or "_" in text:
        return None
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
