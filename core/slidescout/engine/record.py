"""The format of `result.json`."""

from os.path import isfile
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from slidescout_contracts import DataError, Figure, ModelCard, SlideGeometry

from ..slides.names import slide_name

RECORD_FILE = "result.json"


class SlideFacts(BaseModel):
    """No free-text metadata: it can identify a patient."""

    name: str
    path: Path
    bytes: int | None = None
    geometry: SlideGeometry | None = None
    mpp_source: str | None = None
    patient: str | None = None
    label: str | None = None
    """This and `patient` are as the manifest gives them."""
    synthetic: bool = False
    """Whether the file says that slidescout drew it."""


def slide_facts(path: Path) -> SlideFacts:
    size = path.stat().st_size if isfile(path) else None  # noqa: PTH113 (it never raises)
    return SlideFacts(name=slide_name(path), path=path.absolute(), bytes=size)


class Provenance(BaseModel):
    config: dict[str, Any]
    """Every setting, with the defaults filled in."""
    inputs: dict[str, str | None] = {}
    """Fingerprints of the slide, and of the files that settings name. None if unreadable."""
    model_digest: str
    model_card: ModelCard
    seed: int
    versions: dict[str, str]
    device: str
    precision: str
    reader: str | None = None


class Quality(BaseModel):
    """How much tissue there is, and how much of it could not be trusted."""

    tissue_mm2: float
    """The area that was analysed. It holds no ink."""
    ink_mm2: float
    """Pen marks, on glass or over tissue."""
    ink_share: float
    """Of tissue and ink together."""
    blurred_patches: int
    blurred_share: float
    """Of the tissue, going by the weighted patches."""
    unreadable_share: float
    """Of the patches that were tried."""
    overview_damage: float = 0
    """The share of the overview that lay on corrupt tiles, and was redrawn."""


class Record(BaseModel):
    format: Literal[1] = 1
    status: Literal["ok", "no_tissue", "failed"]
    error: str | None = None
    slide: SlideFacts
    patches: int = 0
    unreadable_patches: int = 0
    quality: Quality | None = None
    """None if the slide failed."""
    coverage: dict[str, int | float] = {}
    results: dict[str, dict[str, Any]] = {}
    figures: list[Figure] = []
    timings: dict[str, float] = {}
    provenance: Provenance
    files: list[str] = []
    """What was written beside this file."""
    cohort_tables: list[str] = []
    """Those of the files that are joined across slides."""

    @classmethod
    def read(cls, folder: Path, name: str = RECORD_FILE) -> Self:
        path = folder / name
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise DataError(
                f"{path}: is not a result that this version of slidescout can read. "
                "Move it away, or choose another folder."
            ) from error
