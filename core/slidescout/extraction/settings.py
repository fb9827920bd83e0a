"""The settings of an extraction."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from slidescout_contracts import Device, Mpp, Options, Precision

from ..config.choice import Choice
from ..config.device import default_device
from ..patchsets.layout import MAX_PATCH_PX, Encoding


class ExtractSettings(Options):
    annotations: Path | None = None
    """A file, or a folder with one for each slide."""
    annotation_groups: dict[str, str] = Field(default_factory=dict)
    """What the annotation groups that slidescout does not know stand for."""
    labels: Path | None = None
    """A table of each slide's label and patient, and whether it is fully annotated."""
    unannotated: Literal["error", "normal", "skip"] = "error"
    """What to make of a slide that has no annotation file, and is not known to be normal."""
    fully_annotated: bool | None = None
    """Whether every tumour is outlined, on the slides for which `labels` does not say."""
    outside: str | None = Field("normal", min_length=1)
    """The label of tissue outside every outline. Null leaves that tissue out."""

    sampler: Choice = Choice(name="informed")
    """The plugin that chooses patches. It is `grid` where `keep` goes by a model's calls."""
    patch_px: int | None = Field(None, gt=0, le=MAX_PATCH_PX)
    """The model's, or else 224."""
    patch_mpp: Mpp | None = Field(None, gt=0)
    """The patches' scale in µm/px: the model's, or else 0.5."""
    keep: Literal["all", "false-positives", "tumour-calls"] = "all"
    """Which of the sampled patches to store."""
    per_slide: int | None = Field(None, gt=0)
    """The most patches to store of each class on a slide, drawn at random."""
    balance: bool = False
    """Whether to thin every class to the size of the smallest. It is on for `tumour-calls`."""
    encoding: Encoding = "jpeg"
    seed: int = Field(0, ge=0)

    model: str | None = None
    """For samplers that adapt to a model's calls, and for `keep`."""
    classifier: Choice = Choice(name="onnx")
    device: Device = Field(default_factory=default_device)
    precision: Precision = "auto"

    tissue: Choice = Choice(name="colour")
    min_tissue: float = Field(0.25, gt=0, le=1)
    mpp: Mpp | None = Field(None, gt=0)
    """The slides' scale in µm/px, in place of their metadata."""
    max_unreadable: float = Field(0.05, ge=0, le=1)
    max_upsampling: float = Field(2.1, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _defaults_that_suit_keep(cls, values: dict[str, Any]) -> dict[str, Any]:
        keep, sampler = values.get("keep", "all"), values.get("sampler", {})
        if isinstance(sampler, dict):
            sampler = {"name": "informed" if keep == "all" else "grid", **sampler}
        return {"balance": keep == "tumour-calls", **values, "sampler": sampler}

    @field_validator("tissue", "classifier", mode="before")
    @classmethod
    def _options_alone_keep_the_default_plugin(cls, value: Any, info: ValidationInfo) -> Any:
        default = cls.model_fields[str(info.field_name)].default
        return {"name": default.name, **value} if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _calls_need_a_model(self) -> Self:
        if self.keep != "all" and self.model is None:
            raise ValueError(f"keeping {self.keep} needs a model. Name one with --model")
        return self
