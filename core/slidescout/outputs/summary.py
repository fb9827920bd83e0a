"""One row for each slide."""

from collections.abc import Iterable, Sequence

from slidescout_contracts import Figure, Scalar, Table

from ..engine.record import Record


def in_order(figures: Iterable[Figure]) -> list[Figure]:
    """Those that lead come first."""
    return sorted(figures, key=lambda figure: not figure.lead)


def reasons_to_review(record: Record) -> list[str]:
    return [*dict.fromkeys(figure.review for figure in record.figures if figure.review)]


def summary_table(records: Sequence[Record]) -> Table:
    rows = [_row(record) for record in records]
    first, last = ["slide", "status"], ["review", "error"]
    between = dict.fromkeys(key for row in rows for key in row if key not in first + last)
    columns = [*first, *between, *last]
    return Table(columns, [[row.get(column) for column in columns] for row in rows])


def _row(record: Record) -> dict[str, Scalar]:
    row: dict[str, Scalar] = {
        "slide": record.slide.name,
        "status": record.status,
        "patches": record.patches,
        "unreadable_patches": record.unreadable_patches,
        "widest_gap_um": record.coverage.get("widest_gap_um"),
        "seconds": round(record.timings["total"], 2) if record.timings else None,
        "review": " ".join(reasons_to_review(record)),
        "error": record.error,
    }
    for figure in record.figures:
        row[figure.column] = figure.value
        if figure.interval:
            row[f"{figure.column}_low"], row[f"{figure.column}_high"] = figure.interval
    return row
