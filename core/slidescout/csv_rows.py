"""Splits a table's text into rows."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from slidescout_contracts import DataError

MAX_LINES = 1_000_000
MAX_COLUMNS = 10_000
_ROWS_SEARCHED = 50

Row = tuple[int, list[str]]
"""A line number, and the cells there."""


def split_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    """The rows that are not blank."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise DataError(f"{path}: is over the limit of {MAX_LINES:,} lines. Make it shorter.")
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text, newline=None)
        ended = True

    reader, line = csv.reader(lines(), delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if ended:
                # The csv module has taken the rest of the file for one cell.
                raise DataError(f'{path}, line {line}: a " is never closed. Close or remove it.')
            if any(cells[MAX_COLUMNS:]):
                raise DataError(f"{path}: is over the limit of {MAX_COLUMNS:,} columns. Drop some.")
            if any(stripped := [cell.strip() for cell in cells[:MAX_COLUMNS]]):
                yield line, stripped
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{path}, line {line}: {error}. Check its quotes.") from error


def first_rows(path: Path, text: str, separator: str) -> list[Row]:
    """Where the headings may be. With a wrong separator, even a good table breaks off."""
    rows: list[Row] = []
    with suppress(DataError):
        rows.extend(islice(split_rows(path, text, separator), _ROWS_SEARCHED))
    return rows
