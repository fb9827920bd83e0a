"""The settings of the patch trainer."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from slidescout_contracts import Options

Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=16, le=4096)]

CARD_ONLY = {"roles", "description", "intended_tissue", "data", "limits", "save_weights"}
"""Settings that do not change what is learnt."""


class TrainingOptions(Options):
    """Trains a patch classifier with torch, and exports it as a model folder."""

    arch: str
    """An installed architecture, or any timm name."""
    pretrained: bool = False
    """Download ImageNet weights to start from."""
    weights: Path | None = None
    """A safetensors file to start from instead."""
    frozen: list[str] = Field(default=[])
    """Layers that keep their starting weights, such as `features` or `layer1`."""
    patch_px: Side | None = None
    """Resize the patches to this. The card's mpp is rescaled to match."""

    validation: list[str] = Field(default=[])
    """The patients or slides to validate on. By default `validation_share` draws them."""
    validation_share: float = Field(default=0.2, gt=0, lt=1)
    """About how much of the data to validate on."""
    split_by: Literal["group", "patch"] = "group"
    """`patch` validates on slides that are also trained on, which flatters the scores."""
    held_out: list[str] = Field(default=[])
    """Patients or slides that play no part until the finished model is scored on them."""

    epochs: int = Field(default=10, ge=1, le=10_000)
    """Passes over the training patches."""
    batch_size: int = Field(default=32, ge=2, le=65_536)
    """Patches a step."""
    optimiser: Literal["adamw", "adam", "sgd"] = "adamw"
    """SGD has a momentum of 0.9."""
    learning_rate: float = Field(default=5e-4, gt=0)
    """The schedule's peak."""
    head_boost: float = Field(default=1, gt=0)
    """How many times faster the last layer learns."""
    schedule: Literal["cosine", "constant"] = "cosine"
    """`cosine` warms up for the first twentieth."""
    weight_decay: float = Field(default=0.01, ge=0)
    """As the optimiser defines it."""
    class_weights: bool = True
    """Weigh the loss so that every class counts the same."""
    slide_balance: Share = 0
    """At 1 every patient or slide counts the same within a class; at 0 every patch does."""
    label_smoothing: Share = 0
    """The share of each label that is spread over all classes."""
    averaging: Share = 0
    """Keep the mean of the weights over this last share of the steps."""
    mixed_precision: bool = True
    """Use bfloat16 on a GPU or CPU that has it."""
    validate_every: int = Field(default=1, ge=1)
    """Epochs between validations. The last epoch is always validated."""
    keep: Literal["best", "last"] = "best"
    """`best` is the epoch with the highest mean validation recall over the classes."""

    flips: bool = True
    """Mirror, and turn by right angles."""
    zoom: float = Field(default=0.1, ge=0, le=1)
    """Enlarge or shrink half of the patches by up to this share."""
    crop_px: tuple[Side, Side] | None = None
    """Train on random crops that grow from the first size to the second. It saves much time."""
    stain: float = Field(default=0.5, ge=0, le=2)
    """How far the stains' strength and hue, and the lighting, vary. 1 is strong."""
    blur: Share = 0.1
    """The share of patches that are blurred or sharpened."""
    jpeg: Share = 0.1
    """The share of patches that are compressed again, at quality 25 to 90."""
    glass_class: str | None = None
    """Replace half of this class's patches with blank glass of random tint."""

    roles: dict[str, list[str]] | None = None
    """The classes that play `tumour` and `stroma`. By default they are found by name."""
    description: str = ""
    """For the card."""
    intended_tissue: str = ""
    """For the card."""
    data: str = ""
    """For the card: where the patches come from, and their credit."""
    limits: list[str] = Field(default=[])
    """For the card."""
    save_weights: bool = True
    """Write model.safetensors, which the `torch` classifier and `weights` read."""
