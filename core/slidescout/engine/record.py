"""The format of `result.json`."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from slidescout_contracts import DataError, Figure, ModelCard, SlideGeometry

RECORD_FILE = "result.json"


class SlideFacts(BaseModel):
    """No free-text metadata: it can identify a patient."""

    name: str
    path: Path
    bytes: int | None = None
    geometry: SlideGeometry | None = None
    mpp_source: str | None = None


class Provenance(BaseModel):
    config: dict[str, Any]
    """Every setting, with the defaults filled in."""
    model_digest: str
    model_card: ModelCard
    seed: int
    versions: dict[str, str]
    device: str
    precision: str
    reader: str | None = None


class Record(BaseModel):
    format: Literal[1] = 1
    status: Literal["ok", "no_tissue", "failed"]
    error: str | None = None
    slide: SlideFacts
    patches: int = 0
    unreadable_patches: int = 0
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
    def read(cls, folder: Path) -> Self:
        path = folder / RECORD_FILE
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise DataError(
                f"{path}: is not a result that this version of slidescout can read. "
                "Move it away, or choose another folder."
            ) from error
