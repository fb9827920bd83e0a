"""A table of what is known of each slide, such as CAMELYON16's `reference.csv`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from slidescout_contracts import DataError

from ..slides.names import slide_key
from ..spelling import folded
from ..tables import UserTable, read_table

_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "1.0"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0.0"), False
)
TUMOUR_OR_NOT = (
    dict.fromkeys(("tumour", "tumor", "metastasis", "positive"), True)
    | dict.fromkeys(("normal", "negative"), False)
    | _YES_OR_NO
)
SLIDE_HEADINGS = ("slide_id", "slide_name", "filename", "file", "image", "name")
PATIENT_HEADINGS = tuple(
    who + how
    for who in ("patient", "case", "subject")
    for how in ("", "s", "_id", "id", "_name", "_no", "_nr", "_number")
)
LABEL_COLUMNS = {
    "label": ("is_tumour", "is_tumor", "tumour", "tumor", "class", "diagnosis", "truth"),
    "patient": PATIENT_HEADINGS,
    "fully_annotated": (),
}


@dataclass(frozen=True)
class SlideLabel:
    """None stands for an empty cell."""

    has_tumour: bool | None = None
    patient: str | None = None
    fully_annotated: bool | None = None


def read_slide_labels(path: Path) -> dict[str, SlideLabel]:
    """The rows, by `slide_key`."""
    table = read_table(
        path,
        required={"slide": SLIDE_HEADINGS},
        optional=LABEL_COLUMNS,
        headerless=("slide", "label", "tumour_type", "lesion_size"),
    )
    if not set(LABEL_COLUMNS) & set(table.columns):
        raise DataError(f"{path}: has none of the columns {', '.join(LABEL_COLUMNS)}. Add one.")
    rows = map(
        SlideLabel,
        answers(table, "label", TUMOUR_OR_NOT),
        [folded(patient) or None for patient in table.texts("patient")],
        answers(table, "fully_annotated", _YES_OR_NO),
        strict=True,
    )
    labels: dict[str, SlideLabel] = {}
    for row, (slide, label) in enumerate(zip(table.texts("slide"), rows, strict=True)):
        name = slide_key(slide.rpartition("\\")[2])  # It may be a path from Windows.
        if slide and labels.setdefault(name, label) != label:
            raise table.error(row, f"{slide} is listed before, with other values. Keep one row.")
    return labels


def answers(table: UserTable, column: str, words: Mapping[str, bool]) -> list[bool | None]:
    texts = table.texts(column)
    for row, text in enumerate(texts):
        if text and text.casefold() not in words:
            yes, no = (next(word for word in words if words[word] is it) for it in (True, False))
            raise table.error(row, f"{column} is '{text}'. Write {yes} or {no}.")
    return [words.get(text.casefold()) for text in texts]
