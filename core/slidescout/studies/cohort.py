"""Divides a study's slides, patient by patient, between its models and its test."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from slidescout_contracts import TUMOUR, ConfigError, DataError, Table

from ..cohorts.listing import expanded
from ..extraction.cohort import Member, gather_cohort
from ..extraction.settings import ExtractSettings
from ..registry import Registry
from ..slides.finding import find_slides
from .config import StudyConfig

CLASSES = ("normal", TUMOUR)


@dataclass(frozen=True)
class Split:
    training: Sequence[Member]
    """All but the test slides."""
    patches: Sequence[Member]
    """Those that the patch model learns from."""
    forest: Sequence[Member]
    """Those whose heatmaps `fit` learns from."""
    test: Sequence[Member]

    def table(self) -> Table:
        """It also serves as a labels file."""
        parts = {"patches": {*self.patches}, "forest": {*self.forest}, "test": {*self.test}}
        rows = [
            [
                str(each.path.absolute()),
                None if each.has_tumour is None else CLASSES[each.has_tumour],
                each.patient,
                " ".join(name for name, members in parts.items() if each in members),
            ]
            for each in (*self.training, *self.test)
        ]
        return Table(["slide", "label", "patient", "part"], rows)


def split_cohort(study: StudyConfig, registry: Registry) -> Split:
    trains, fits = study.train is not None, study.fit is not None
    named = {path.resolve() for path in _found(study.test, registry)}
    slides = _found([*study.slides, *study.test], registry)
    truth = ExtractSettings(annotations=study.annotations, labels=study.labels, unannotated="skip")
    members = sorted(gather_cohort(slides, truth), key=lambda each: each.name)
    rng = np.random.default_rng(study.seed)
    if not (trains or fits or study.baseline):
        return Split([], [], [], [it for it in members if it.path.resolve() in named or not named])

    if named:
        test = [each for each in members if each.path.resolve() in named]
        training = [each for each in members if each.path.resolve() not in named]
        _require_patients_apart(training, test)
    else:
        test, training = _drawn(members, study.test_share, rng)
    forest = patches = training
    if trains and fits and not study.reuse_training_slides:
        forest, patches = _drawn(training, study.forest_share, rng)
    if not (test and patches and forest):
        raise DataError(f"{study.slides[0]}: too few slides to learn from and to test. Add more.")
    if fits or study.baseline:
        _require_labels(training)
    return Split(training, patches if trains else [], forest if fits else [], test)


def _found(sources: Sequence[Path], registry: Registry) -> list[Path]:
    paths = []
    for source in (each.expanduser() for each in sources):
        matches = [path for path in expanded(source) if path.exists()]
        if not (slides := find_slides(matches, registry)):
            raise ConfigError(f"{source}: holds no slides. Correct 'slides' or 'test'.")
        paths += slides
    return find_slides(paths)


def _drawn(
    members: Sequence[Member], share: float, rng: np.random.Generator
) -> tuple[list[Member], list[Member]]:
    """That share of the patients with tumour and of those without, and then the rest."""
    has_tumour: dict[str, bool] = defaultdict(bool)
    for each in members:
        has_tumour[_patient(each)] |= bool(each.has_tumour)
    drawn: set[str] = set()
    for kind in (False, True):
        patients = [patient for patient in has_tumour if has_tumour[patient] is kind]
        count = min(max(1, round(share * len(patients))), len(patients) - 1)
        drawn.update(rng.permutation(patients)[: max(count, 0)].tolist())
    return (
        [each for each in members if _patient(each) in drawn],
        [each for each in members if _patient(each) not in drawn],
    )


def _patient(member: Member) -> str:
    return f"patient {member.patient}" if member.patient else f"slide {member.name}"


def _require_patients_apart(training: Sequence[Member], test: Sequence[Member]) -> None:
    trained_on = {_patient(each): each for each in training}
    for each in test:
        if other := trained_on.get(_patient(each)):
            raise DataError(
                f"{each.path} is a test slide, and {other.path} is from the same patient. "
                "Put all of a patient's slides in 'test', or none."
            )


def _require_labels(training: Sequence[Member]) -> None:
    for each in training:
        if each.has_tumour is None:
            raise DataError(f"{each.path}: has no label to learn from. List it in 'labels'.")
