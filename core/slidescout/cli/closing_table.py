"""The table that ends a run. No name or figure is ever broken: the lesser figures give way."""

from collections.abc import Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..cohorts.jobs import Outcome
from ..outputs.summary import in_order
from .printable import printable

_GAP = 2

type Row = Sequence[str]


def print_closing_table(outcomes: Sequence[Outcome], console: Console) -> None:
    every_figure = in_order(figure for each in outcomes for figure in each.figures)
    figures = [*{figure.column: figure for figure in every_figure}.values()]
    headings = ["Slide", *([figure.label for figure in figures] or ["Status"])]
    rows = [_row(each, [figure.column for figure in figures]) for each in outcomes]
    widths = [_width(*column) for column in zip(headings, *rows, strict=True)]
    needed = 1 + max(1, sum(figure.lead for figure in figures))
    names_fit = _span(widths[:needed]) <= console.width
    widths[0] *= names_fit
    while len(widths) > needed and _span(widths) > console.width:
        widths.pop()

    console.print()
    if names_fit:
        console.print(_table(widths, rows, headings))
    else:
        # Each name gets a line of its own, above its figures.
        console.print(_table(widths, [], ["", *headings[1:]]))
        for name, *cells in rows:
            console.print(Text(name, "bold"), soft_wrap=True)
            console.print(_table(widths, [["", *cells]]))
    console.print()


def _row(outcome: Outcome, columns: Sequence[str]) -> Row:
    texts = {figure.column: figure.text for figure in outcome.figures}
    cells = [texts.get(column, "") for column in columns]
    if outcome.status != "ok" or not cells:
        cells[:] = outcome.status.replace("_", " "), *[""] * (len(cells) - 1)
    return [printable(outcome.name), *cells]


def _width(heading: str, *cells: str) -> int:
    return max(map(cell_len, [*heading.split(), *cells]))


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _table(widths: Sequence[int], rows: Sequence[Row], headings: Row | None = None) -> Table:
    titled = zip(headings or [""] * len(widths), widths, strict=False)
    table = Table(
        *(Column(Text(heading), width=width, overflow="fold") for heading, width in titled),
        box=box.SIMPLE_HEAD,
        show_header=headings is not None,
        show_edge=False,
        padding=(0, _GAP - 1, 0, 0),
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*map(Text, row[: len(widths)]))
    return table
