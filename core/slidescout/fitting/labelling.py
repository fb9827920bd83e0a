"""Gives each row of a feature table its slide's label and patient."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..annotations.slide_labels import LABEL_COLUMNS, TUMOUR_OR_NOT, SlideLabel, answers
from ..patchsets.grouping import patient_in
from ..slides.names import slide_key
from ..spelling import folded
from ..tables import UserTable

LABEL_HEADINGS = ("label", *LABEL_COLUMNS["label"], "has_tumour", "has_tumor", "labels", "target")


@dataclass(frozen=True)
class LabelledRow:
    name: str
    has_tumour: bool
    group: str
    """The slide's patient, or else the slide itself."""


def label_rows(
    table: UserTable, listed: Mapping[str, SlideLabel], label_column: str | None
) -> list[LabelledRow]:
    """`listed` is the labels file. It must agree with a column that the user named.

    A column that only looks like labels, such as `tumor`, serves for slides that have no other.
    """
    names = [_as_typed(name) for name in table.texts("slide")]
    known = [listed.get(slide_key(name), SlideLabel()) for name in names]
    column = label_column
    if column is None and any(each.has_tumour is None for each in known):
        column = next((each for each in LABEL_HEADINGS if each in table.columns), None)
    own = answers(table, column, TUMOUR_OR_NOT) if column else [None] * len(names)

    rows = []
    for row, (name, patient) in enumerate(zip(names, table.texts("patient"), strict=True)):
        if not name:
            raise table.error(row, "this row names no slide. Name it, or remove it.")
        has_tumour = own[row] if known[row].has_tumour is None else known[row].has_tumour
        if has_tumour is None:
            raise table.error(
                row, f"{name} has no label. List it in --labels, or name a --label-column."
            )
        if label_column and own[row] not in (None, has_tumour):
            raise table.error(
                row, f"'{column}' and the labels file disagree about {name}. Correct one."
            )
        whose = known[row].patient or folded(patient) or patient_in(name) or ""
        group = f"patient {whose}" if whose else f"slide {slide_key(name)}"
        rows.append(LabelledRow(name, has_tumour, group))
    return rows


def _as_typed(name: str) -> str:
    """A run puts an apostrophe before a name that a spreadsheet would take for a formula."""
    return name[1:] if name.startswith(("'=", "'+", "'-", "'@")) else name
