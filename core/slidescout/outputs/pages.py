"""The cohort's index page."""

from collections import Counter
from collections.abc import Sequence

from ..engine.record import Record
from .summary import in_order, reasons_to_review
from .templating import TEMPLATES

THUMBNAIL_FILE = "thumbnail.jpg"


def index_html(records: Sequence[Record]) -> str:
    every_figure = in_order(figure for record in records for figure in record.figures)
    rows = [
        (record, _state(record), {figure.column: figure for figure in record.figures})
        for record in records
    ]
    return TEMPLATES.get_template("index.html").render(
        rows=rows,
        states=Counter(state for _, state, _ in rows),
        columns={figure.column: figure for figure in every_figure}.values(),
        reasons_to_review=reasons_to_review,
        thumbnail=THUMBNAIL_FILE,
    )


def _state(record: Record) -> str:
    return "review" if reasons_to_review(record) else record.status
