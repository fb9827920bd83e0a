"""Puts each slide's ground truth beside its results."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from slidescout_contracts import Annotations, DataError

from ..annotations.finding import AnnotationFiles
from ..annotations.reading import read_annotations
from ..slides.names import slide_key
from .cases import StoredCase
from .labels import read_labels
from .ratios import read_ratios
from .settings import EvaluationSettings


class Truth:
    def __init__(self, settings: EvaluationSettings) -> None:
        self._settings = settings
        self._sources = [AnnotationFiles(source) for source in settings.annotations]
        self._labels = read_labels(settings.labels) if settings.labels else {}
        self._ratios = read_ratios(settings.ratios) if settings.ratios else {}

    def beside(self, cases: Sequence[StoredCase]) -> list[StoredCase]:
        """A case that already has a label keeps it, unless the table gives one."""
        paired = [source.of_each([case.name for case in cases]) for source in self._sources]
        return [
            self._beside(case, [file for each in paired if (file := each[place])])
            for place, case in enumerate(cases)
        ]

    def unclaimed(self, names: Sequence[str]) -> list[str]:
        """The slides that the truth knows of, and that are none of these."""
        tables = {path.resolve() for path in (self._settings.labels, self._settings.ratios) if path}
        files = [file for source in self._sources for file in source.unclaimed(names)]
        known = {slide_key(file.stem) for file in files if file.resolve() not in tables}
        return sorted({*known, *self._labels, *self._ratios} - set(map(slide_key, names)))

    def _beside(self, case: StoredCase, files: Sequence[Path]) -> StoredCase:
        has_tumour = self._labels.get(slide_key(case.name), case.has_tumour)
        groups = self._settings.annotation_groups
        read = {file: read_annotations(file, case.geometry, groups) for file in files}
        for file, marked in read.items():
            if has_tumour is False and not marked.tumour.is_empty:
                raise DataError(
                    f"{file}: outlines tumour, but {case.name} is labelled normal. "
                    "Correct the file, 'annotation_groups' or the labels."
                )
        # With no annotations at all, the normal slides alone would make a misleading score.
        known = read or (self._sources and has_tumour is False)
        return replace(
            case,
            annotations=_joined([Annotations(), *read.values()]) if known else None,
            has_tumour=has_tumour,
            stroma_fraction=self._ratios.get(slide_key(case.name)),
        )


def _joined(several: Sequence[Annotations]) -> Annotations:
    regions = defaultdict(list)
    for each in several:
        for label, region in each.regions.items():
            regions[label].append(region)
    return Annotations(
        {label: shapely.union_all(shapes) for label, shapes in regions.items()},
        np.concatenate([each.points for each in several]),
        np.concatenate([each.point_labels for each in several]),
    )
