"""The table that ends a run. No slide's name and no word is ever broken."""

from collections.abc import Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..cohorts.jobs import Outcome
from .printable import printable

_GAP = 2

type Row = Sequence[str]


def print_closing_table(outcomes: Sequence[Outcome], console: Console) -> None:
    labels = {figure.column: figure.label for each in outcomes for figure in each.figures}
    rows = [["Slide", "Patches", *labels.values()], *(_row(it, [*labels]) for it in outcomes)]
    names, *columns = zip(*rows, strict=True)
    name_width = max(map(cell_len, names))
    widths = _widths(columns, console.width - name_width - _GAP)
    console.print()
    if _span([name_width, *widths]) <= console.width:
        console.print(_table([name_width, *widths], rows[1:], rows[0]))
    else:
        # Each name gets a line of its own, above its figures.
        widths = [0, *_widths(columns, console.width - _GAP)]
        console.print(_table(widths, [], ["", *rows[0][1:]]))
        for name, *cells in rows[1:]:
            console.print(Text(name, "bold"), soft_wrap=True)
            console.print(_table(widths, [["", *cells]]))
    console.print()


def _row(outcome: Outcome, columns: Sequence[str]) -> Row:
    texts = {figure.column: figure.text for figure in outcome.figures}
    patches = f"{outcome.patches:,}" if outcome.status == "ok" else outcome.status
    return [printable(outcome.name), patches, *(texts.get(column, "") for column in columns)]


def _widths(columns: Sequence[Row], room: int) -> list[int]:
    """Each has its longest word. From the left, while there is room, each has its longest cell."""
    widths = [max(map(cell_len, " ".join(column).split()), default=0) for column in columns]
    for index, (_, *cells) in enumerate(columns):
        if 0 < (more := max(map(cell_len, cells)) - widths[index]) <= room - _span(widths):
            widths[index] += more
    return widths


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _table(widths: Sequence[int], rows: Sequence[Row], headings: Row | None = None) -> Table:
    titled = zip(headings or [""] * len(widths), widths, strict=True)
    table = Table(
        *(Column(Text(heading), width=width, overflow="fold") for heading, width in titled),
        box=box.SIMPLE_HEAD,
        show_header=headings is not None,
        show_edge=False,
        padding=(0, _GAP - 1, 0, 0),
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*map(Text, row))
    return table
