"""The settings of an evaluation."""

from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from slidescout_contracts import Options


class EvaluationSettings(Options):
    annotations: list[Path] = Field(default_factory=list)
    """Files, or folders with one for each slide. Outlines and points may lie in different ones."""
    annotation_groups: dict[str, str] = Field(default_factory=dict)
    """What the annotation groups that slidescout does not know stand for."""
    labels: Path | None = None
    """A table that says which slides hold tumour."""
    ratios: Path | None = None
    """A table of each slide's true `stroma_fraction` or `tumour_fraction`."""
    only: list[str] = Field(default_factory=list)
    """The metrics to give. By default, all that the run and the truth allow."""
    metrics: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Options, by metric."""

    @field_validator("annotations", "only", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | Path) else value
