"""Settles what is known of each slide, so that no tumour slide passes for a normal one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from slidescout_contracts import TUMOUR, Annotations, DataError, SlideGeometry

from ..annotations.finding import AnnotationFiles
from ..annotations.reading import read_annotations
from ..annotations.slide_labels import SlideLabel, read_slide_labels
from ..cohorts.names import require_distinct_names
from ..patchsets.grouping import patient_in
from ..slides.names import slide_name
from ..spelling import folded
from .settings import ExtractSettings

_CAMELYON16_NAME = re.compile(r"(normal|tumou?r)[-_ ]?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Member:
    """One slide of the cohort. None stands for unknown."""

    path: Path
    name: str
    annotation_file: Path | None
    has_tumour: bool | None
    patient: str | None
    fully_annotated: bool | None

    @property
    def lacks_annotations(self) -> bool:
        return self.annotation_file is None and self.has_tumour is not False

    def annotations(self, geometry: SlideGeometry, groups: dict[str, str]) -> Annotations:
        if self.annotation_file is None:
            return Annotations()
        found = read_annotations(self.annotation_file, geometry, groups)
        marks_tumour = TUMOUR in found.regions or TUMOUR in found.point_labels
        if self.has_tumour not in (None, marks_tumour):
            marked, kind = ("no tumour", "tumour") if self.has_tumour else ("tumour", "normal")
            raise DataError(
                f"{self.annotation_file}: marks {marked}, but {self.name} is a {kind} slide by its "
                "name or label. Correct the file, 'annotation_groups' or --labels."
            )
        return found


def gather_cohort(slides: Sequence[Path], settings: ExtractSettings) -> list[Member]:
    """Only with `unannotated: skip` do any members lack annotations."""
    names = [slide_name(slide) for slide in slides]
    require_distinct_names(slides)
    labels = read_slide_labels(settings.labels) if settings.labels else {}
    files = AnnotationFiles(settings.annotations) if settings.annotations else None
    paired = files.of_each(names) if files else [None] * len(names)
    spare = [path for path in files.unclaimed(names) if path != settings.labels] if files else []
    cohort = [
        _member(slide, file, labels.get(folded(name), SlideLabel()), settings)
        for slide, name, file in zip(slides, names, paired, strict=True)
    ]
    if settings.unannotated == "normal" and spare and None in paired:
        raise DataError(
            f"{spare[0]}: belongs to none of the slides, so a slide with no file may not be "
            "normal. Rename or move it, or name the normal slides in --labels."
        )
    lacking = [each for each in cohort if each.lacks_annotations]
    if lacking and settings.unannotated != "skip":
        raise _no_annotations(lacking, spare)
    if any(label.patient for label in labels.values()):
        _require_patients([each for each in cohort if not each.lacks_annotations], settings.labels)
    return cohort


def _member(slide: Path, file: Path | None, label: SlideLabel, settings: ExtractSettings) -> Member:
    name, has_tumour = slide_name(slide), label.has_tumour
    if has_tumour is None and (match := _CAMELYON16_NAME.fullmatch(name)):
        has_tumour = match[1].lower() != "normal"
    if has_tumour is None and file is None and settings.unannotated == "normal":
        has_tumour = False
    fully = settings.fully_annotated if label.fully_annotated is None else label.fully_annotated
    return Member(slide, name, file, has_tumour, label.patient or patient_in(name), fully)


def _no_annotations(lacking: Sequence[Member], spare: Sequence[Path]) -> DataError:
    first, others = lacking[0], len(lacking) - 1
    kind = "is a tumour slide" if first.has_tumour else "is not known to be normal"
    also = f" ({others} more like it)" if others else ""
    return DataError(
        f"{first.path}: has no annotation file, and {kind}{also}. Add {first.name}.xml, .geojson "
        "or .csv to the --annotations folder, name the normal slides in --labels, or --set "
        f"unannotated=skip.{f' {spare[0]} belongs to no slide.' if spare else ''}"
    )


def _require_patients(cohort: Sequence[Member], table: Path | None) -> None:
    """A slide that is missing from the list could fall on the other side of a split."""
    for member in cohort:
        if member.patient is None:
            raise DataError(f"{table}: names patients, but none for {member.name}. Add its row.")
