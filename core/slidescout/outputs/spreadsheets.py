"""CSV files, in which text stays text."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from slidescout_contracts import Observations, Scalar, Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def table_csv(table: Table) -> str:
    text = io.StringIO()
    rows = [table.columns, *table.rows] if table.header else table.rows
    csv.writer(text, lineterminator="\n").writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def patches_csv(seen: Observations) -> str:
    """WSInfer's columns, then ours."""
    columns = ["minx", "miny", "width", "height", *(f"prob_{name}" for name in seen.classes)]
    header = table_csv(Table([*columns, "round", "purpose", "weight", "blurred"], []))

    # One format call a row is several times faster than the csv module.
    purposes, purpose_of_row = np.unique(seen.purpose, return_inverse=True)
    quoted = np.array([table_csv(Table([purpose], [])).rstrip("\n") for purpose in purposes], str)
    side = seen.patch_side
    line = f"%d,%d,{side},{side},{'%.6g,' * len(seen.classes)}%d,%s,%.9g,%d\n"
    cells = [*seen.xy.T, *seen.probabilities.T, seen.round, quoted[purpose_of_row], seen.weight]
    cells.append(seen.blurred)
    return header + "".join(line % row for row in zip(*(c.tolist() for c in cells), strict=True))


def joined_csv(paths: Iterable[Path]) -> str:
    """The rows of files that `table_csv` wrote, under all of their columns."""
    rows = [row for path in paths for row in csv.DictReader(io.StringIO(path.read_text("utf-8")))]
    columns = dict.fromkeys(column for row in rows for column in row)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _inert(cell: Scalar) -> Scalar:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
