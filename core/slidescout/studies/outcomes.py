"""What each cell came to, and the tables and plots that compare them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from slidescout_contracts import ConfigError, Curve, Scalar, Table

from ..evaluation.cases import StoredCase
from ..evaluation.scoring import Evaluation
from ..validation import suggest
from .config import PlotLayout, StudyConfig, TableLayout

type Row = dict[str, Any]

_FIRST = ("grid", "cell")
_LAST = ("slides", "failed", "left_out", "patches", "seconds", "run", "error")


@dataclass(frozen=True)
class Outcome:
    row: Row
    tables: Mapping[str, Table] = field(default_factory=dict)
    """The metrics' own, as in `tsr.methods`."""


def scored(identity: Row, cases: Sequence[StoredCase], evaluation: Evaluation) -> Outcome:
    records = [case.record for case in cases if case.name not in evaluation.failed]
    by_metric = evaluation.scores.items()
    row = identity | {
        "slides": len(cases),
        "failed": len(evaluation.failed),
        "left_out": len({slide for _, scores in by_metric for slide in scores.left_out}),
        "patches": fmean(record.patches for record in records),
        "seconds": fmean(record.timings["total"] for record in records),
        "run": "/".join(cases[0].folder.parts[-3:-1]),
    }
    row |= {f"{name}.{key}": it for name, each in by_metric for key, it in each.numbers.items()}
    tables = {f"{name}.{key}": it for name, each in by_metric for key, it in each.tables.items()}
    return Outcome(row, tables)


def require_known_columns(study: StudyConfig, metrics: Sequence[str]) -> None:
    """Which numbers a metric gives is known only once it has run."""
    known = {*_FIRST, *_LAST, *(key for axes in study.grids.values() for key in axes or {})}
    for name, column in columns_named(study):
        if column not in known and column.partition(".")[0] not in metrics:
            raise ConfigError(
                f"'{name}' names '{column}', which no grid varies and no metric gives. "
                f"{suggest(column, known | {*metrics})}"
            )


def columns_named(study: StudyConfig) -> Iterator[tuple[str, str]]:
    """Each table's or plot's name, with each column of the results that it uses."""
    for name, table in study.tables.items():
        yield from ((name, it) for it in (*table.where, *([] if table.rows_of else table.columns)))
    for name, plot in study.plots.items():
        yield from ((name, it) for it in (*plot.where, plot.x, plot.y, plot.lines) if it)


def all_results(outcomes: Sequence[Outcome]) -> Table:
    columns = dict.fromkeys(column for each in outcomes for column in each.row)
    middle = [column for column in columns if column not in (*_FIRST, *_LAST)]
    return laid_out(outcomes, TableLayout(columns=[*_FIRST, *middle, *_LAST]))


def laid_out(outcomes: Sequence[Outcome], layout: TableLayout) -> Table:
    rows = []
    for outcome in _chosen(outcomes, layout.where):
        if layout.rows_of is None:
            rows.append(outcome.row)
        elif table := outcome.tables.get(layout.rows_of):
            rows += [outcome.row | dict(zip(table.columns, it, strict=True)) for it in table.rows]
    return Table(layout.columns, [[_scalar(row.get(it)) for it in layout.columns] for row in rows])


def curves(outcomes: Sequence[Outcome], layout: PlotLayout) -> dict[str, Curve]:
    """A cell that has no x, such as a baseline, is a level line."""
    rows = [it.row for it in _chosen(outcomes, layout.where) if it.row.get(layout.y) is not None]
    lines = defaultdict(list)
    for row in (row for row in rows if row.get(layout.x) is not None):
        value = row.get(layout.lines or "")
        name = row["grid"] if value is None else f"{layout.lines} = {value}"
        lines[name].append((_scalar(row[layout.x]), row[layout.y]))
    if not lines:
        return {}
    places: list[Any] = [x for points in lines.values() for x, _ in points]
    for row in (row for row in rows if row.get(layout.x) is None):
        lines[row["cell"]] = [(x, row[layout.y]) for x in (min(places), max(places))]
    return {name: _curve(layout, sorted(points)) for name, points in lines.items()}


def _curve(layout: PlotLayout, points: Sequence[tuple[Any, float]]) -> Curve:
    return Curve(layout.x, layout.y, [x for x, _ in points], [y for _, y in points])


def _chosen(outcomes: Sequence[Outcome], where: Mapping[str, Sequence[Any]]) -> list[Outcome]:
    return [it for it in outcomes if all(it.row.get(key) in where[key] for key in where)]


def _scalar(value: Any) -> Scalar:
    return value if isinstance(value, str | int | float | None) else str(value)
