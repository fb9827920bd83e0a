"""Joins feature tables and labels, and refuses what would make the scores wrong."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from slidescout_contracts import DataError
from slidescout_contracts.fitting import FEATURES, SETTINGS_COLUMN, FeatureSet, LabelledSlides

from ..annotations.slide_labels import PATIENT_HEADINGS, SlideLabel
from ..slides.names import slide_key
from ..tables import UserTable, plain, read_table
from ..validation import suggest
from .columns import choose_features, values_of
from .labelling import LabelledRow, label_rows

_SLIDE_HEADINGS = ("name", "slide_name", "slide_id", "filename", "file", "image")


def read_feature_set(
    training: Sequence[Path],
    test: Sequence[Path],
    listed: Mapping[str, SlideLabel],
    label_column: str | None,
    tell: Callable[[str], None],
) -> FeatureSet:
    learnt, scored = [_read(path) for path in training], [_read(path) for path in test]
    column = _found(label_column, learnt + scored) if label_column else None
    _require_distinct_slides(learnt + scored)
    settings = _shared_settings(learnt + scored)
    learnt_rows, scored_rows = (
        [row for table in tables for row in label_rows(table, listed, column)]
        for tables in (learnt, scored)
    )
    _require_both_classes(learnt_rows, training)
    if shared := {row.group for row in learnt_rows} & {row.group for row in scored_rows}:
        raise DataError(f"{test[0]}: {min(shared)} also has training slides. Keep patients apart.")

    truth = np.array([row.has_tumour for row in learnt_rows])
    features, left_out = choose_features(learnt, truth, column)
    reasons = ", ".join(f"{name or 'the unnamed column'} ({why})" for name, why in left_out.items())
    unused = f" Left out: {reasons}." if left_out else ""
    if not features:
        raise DataError(f"{training[0]}: has no features. Add columns of numbers.{unused}")
    tell(f"Using {len(features)} features.{unused}")
    return FeatureSet(
        features,
        settings,
        _slides(learnt, learnt_rows, features),
        _slides(scored, scored_rows, features) if scored else None,
    )


def _read(path: Path) -> UserTable:
    file = path / f"{FEATURES}.csv" if path.is_dir() else path
    table = read_table(file, {"slide": _SLIDE_HEADINGS}, {"patient": PATIENT_HEADINGS})
    if not table.rows:
        raise DataError(f"{file}: has no slides. Leave it out.")
    return table


def _found(label_column: str, tables: Sequence[UserTable]) -> str:
    columns = {column for table in tables for column in table.columns if column}
    if (column := plain(label_column)) not in columns:
        hint = suggest(column, columns)
        raise DataError(f"{tables[0].path}: has no label column '{label_column}'. {hint}")
    return column


def _slides(
    tables: Sequence[UserTable], rows: Sequence[LabelledRow], features: Sequence[str]
) -> LabelledSlides:
    """Sorted by name, so that the order of files and rows changes nothing."""
    order = np.argsort([slide_key(row.name) for row in rows]).tolist()
    return LabelledSlides(
        names=[rows[each].name for each in order],
        values=values_of(tables, features)[order],
        has_tumour=np.array([row.has_tumour for row in rows])[order],
        groups=np.array([row.group for row in rows])[order],
    )


def _require_distinct_slides(tables: Sequence[UserTable]) -> None:
    first_in: dict[str, Path] = {}
    for table in tables:
        for row, name in enumerate(table.texts("slide")):
            if (key := slide_key(name)) in first_in:
                raise table.error(row, f"{name} is already in {first_in[key]}. Keep one row.")
            first_in[key] = table.path


def _shared_settings(tables: Sequence[UserTable]) -> str | None:
    first = tables[0].texts(SETTINGS_COLUMN)[0]
    for table in tables:
        for row, settings in enumerate(table.texts(SETTINGS_COLUMN)):
            if settings != first:
                raise table.error(
                    row,
                    f"its settings are '{settings}', and the first in {tables[0].path} are "
                    f"'{first}'. Run all slides with one model and config.",
                )
    return first or None


def _require_both_classes(rows: Sequence[LabelledRow], paths: Sequence[Path]) -> None:
    for has_tumour, name in ((True, "tumour"), (False, "normal")):
        groups = {row.group for row in rows if row.has_tumour is has_tumour}
        if len(groups) < 2:
            found = f"{name} slides of one patient only" if groups else f"no {name} slides"
            raise DataError(
                f"{', '.join(map(str, paths))}: there are {found}. "
                "Give both classes, with at least two slides and patients in each."
            )
