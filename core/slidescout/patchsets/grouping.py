"""Finds each patch's patient or slide, by which training splits its data."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .layout import SlideRecord


def _word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9]){pattern}", re.IGNORECASE)


# The letters that follow "TCGA-" in NCT-CRC-HE's names are random, and match nothing here.
_PATIENT = _word(r"(TCGA-[a-z0-9]{2}-[a-z0-9]{4}(?![a-z0-9])|(patient|case)[-_ ]?\d+)")
_SLIDE = _word(r"(CRC-Prim-HE-\d+|slide[-_ ]?\d+)")


def patient_in(name: str) -> str | None:
    match = _PATIENT.search(name)
    return match[0].lower() if match else None


def groups_in(names: Sequence[str]) -> NDArray[np.str_] | None:
    """The patient, or else the slide, of each image, as `PatchSet.groups` gives them."""
    found = [_PATIENT.search(name) or _SLIDE.search(name) for name in names]
    return np.array([match[0].lower() if match else "" for match in found]) if any(found) else None


def groups_of(slides: Sequence[SlideRecord]) -> dict[SlideRecord, str]:
    """A slide keeps one group under a second name, and where only one set names its patient."""
    groups: dict[SlideRecord, str] = {}
    by_content: dict[str, str] = {}
    by_name: dict[str, str] = {}
    for slide in sorted(slides, key=lambda each: each.patient is None):
        group = slide.patient or by_name.get(slide.name, slide.name)
        groups[slide] = by_content.setdefault(slide.digest, group) if slide.digest else group
        by_name.setdefault(slide.name, groups[slide])
    return groups
