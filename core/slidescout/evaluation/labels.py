"""Which slides hold tumour."""

from pathlib import Path

from slidescout_contracts import DataError

from ..annotations.slide_labels import read_slide_labels


def read_labels(path: Path) -> dict[str, bool]:
    """By `slide_key`. Slides with an empty label are left out."""
    rows = read_slide_labels(path)
    known = {key: row.has_tumour for key, row in rows.items() if row.has_tumour is not None}
    if not known:
        raise DataError(f"{path}: labels no slide. Give it a 'label' column of tumour or normal.")
    return known
