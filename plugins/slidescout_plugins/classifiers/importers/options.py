"""What the user can tell an importer about a model."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from slidescout_contracts import Options

Classes = Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=2)]
Mean = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=3, max_length=3)]
Std = Annotated[list[PositiveFloat], Field(min_length=3, max_length=3)]


class CardOptions(Options):
    roles: dict[str, list[str]] | None = None
    """The classes that play `tumour`, `stroma` and so on. By default, those that are so named."""
    description: str | None = None
    intended_tissue: str | None = None


class FolderOptions(CardOptions):
    """Copies a model folder, so as to add int8 and fp16 graphs or to change its roles."""


class WsinferOptions(CardOptions):
    """Imports a WSInfer zoo model: `config.json` beside `model.safetensors`."""

    transform_input: bool | None = None
    """For torchvision's GoogLeNet and Inception v3: on if training began from ImageNet weights."""


class BareModelOptions(CardOptions):
    classes: Classes | None = None
    """The class names, in the order of the model's outputs."""
    mpp: PositiveFloat | None = None
    """The µm/px of the pixels that the network is given."""
    patch_px: int | None = Field(None, gt=0, le=4096)
    """The side of a patch, where the model does not fix it."""
    mean: Mean | None = None
    """What training subtracted from red, green and blue, scaled to 0..1."""
    std: Std | None = None
    """What it then divided them by."""


class PlainOnnxOptions(BareModelOptions):
    """Imports an ONNX file that takes float images and gives logits or probabilities."""


class WeightsOptions(BareModelOptions):
    """Imports safetensors weights of a timm, torchvision or plugin architecture."""

    arch: str | None = None
    """The architecture. By default, the one in timm's `config.json` beside the weights."""
    library: Literal["slidescout", "timm", "torchvision"] | None = None
    """Whose architecture of that name. By default, the first that the weights fit."""
    transform_input: bool | None = None
    """For torchvision's GoogLeNet and Inception v3: on if training began from ImageNet weights."""
