"""A table that lists a cohort's slides."""

import re
from dataclasses import replace
from pathlib import Path

from slidescout_contracts import DataError

from ..engine.entry import Entry
from ..tables import UserTable, plain, read_table, read_text

SUFFIXES = (".csv", ".tsv")

_ALIAS = re.compile(r"\w([\w .-]{0,58}\w)?")
_PATH_HEADINGS = ("slide_path", "file_path", "filepath", "filename", "file", "slide", "wsi")
_OPTIONAL = {
    "alias": (),
    "patient": ("patient_id", "case", "case_id", "subject", "subject_id"),
    "label": ("class", "diagnosis", "truth"),
    "mpp": ("microns_per_pixel", "um_per_px"),
    "annotation": ("annotations", "annotation_path", "annotation_file"),
    "mask": ("masks", "mask_path", "mask_file"),
}


def read_manifest(path: Path) -> list[Entry]:
    """Its paths start at its own folder."""
    table, scales = _table(path), {}
    if given := [row for row, text in enumerate(table.texts("mpp")) if text]:
        numbers = replace(table, rows=[table.rows[row] for row in given]).numbers("mpp")
        scales = dict(zip(given, numbers.tolist(), strict=True))

    def located(text: str) -> Path | None:
        text = text.replace("\\", "/")  # As written on Windows.
        home = text.startswith("~/")
        return (Path.home() / text[2:] if home else path.parent / text) if text else None

    entries = []
    columns = map(table.texts, ("path", "alias", "patient", "label", "annotation", "mask"))
    for row, cells in enumerate(zip(*columns, strict=True)):
        slide, alias, patient, label, annotation, mask = cells
        if not (file := located(slide)):
            raise table.error(row, "has no path. Name the slide's file, or remove the row.")
        if scales.get(row, 1) <= 0:
            raise table.error(row, "mpp is not above 0. Correct it, or leave it empty.")
        if alias and not _ALIAS.fullmatch(alias):
            raise table.error(
                row,
                f"the alias {alias!r} cannot name a folder. Use up to 60 letters, digits, spaces "
                "and . _ -, with a letter or a digit at each end.",
            )
        entries.append(
            Entry(
                path=file,
                alias=alias or None,
                patient=patient or None,
                label=label or None,
                mpp=scales.get(row),
                annotation=located(annotation),
                mask=located(mask),
            )
        )
    return entries


def _table(path: Path) -> UserTable:
    try:
        return read_table(path, {"path": _PATH_HEADINGS}, _OPTIONAL)
    except DataError:
        # A table of one column has no separator to be known by.
        lines = [line.strip().strip('"') for line in read_text(path).splitlines()]
        header = next(
            (i for i, it in enumerate(lines) if plain(it) in ("path", *_PATH_HEADINGS)), -1
        )
        if header < 0:
            raise
        rows = [(number, [line]) for number, line in enumerate(lines, 1) if line]
        return UserTable(path, ",", ["path"], [row for row in rows if row[0] > header + 1])
