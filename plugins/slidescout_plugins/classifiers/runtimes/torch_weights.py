"""Rebuilds a torch network around safetensors weights."""

import re
from pathlib import Path
from typing import Any, Literal

import timm
import torchvision
from pydantic import BaseModel, Field, PositiveFloat, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from slidescout_contracts import Host, ModelCard, ModelError

from ..training.architectures import build_network, timm_network

type Library = Literal["slidescout", "timm", "torchvision"]

# These two rescale their input or not, and their weights do not say which.
_MAY_TRANSFORM_INPUT = ("googlenet", "inception_v3")
_WRAPPERS = re.compile(r"^(module\.|_orig_mod\.)+")
_UNUSED_IN_INFERENCE = re.compile(r"^(aux\d|AuxLogits)\.|num_batches_tracked$")


class Blueprint(BaseModel):
    """A card's `architecture`."""

    name: str = Field(pattern=r"^[^:/]+$")
    """Never a place to download from, which timm would also take."""
    mean: list[float] = Field(min_length=3, max_length=3)
    std: list[PositiveFloat] = Field(min_length=3, max_length=3)
    library: Library | None = None
    transform_input: bool | None = None


def load_network(host: Host, card: ModelCard, path: Path) -> tuple[nn.Module, Blueprint]:
    """The first network of that name which the weights fit exactly, and its full blueprint."""
    try:
        blueprint = Blueprint.model_validate(card.architecture)
    except ValidationError as error:
        raise ModelError(
            f"{path}: the card's architecture has no usable '{error.errors()[0]['loc'][0]}'. "
            "Correct it, or use the onnx classifier."
        ) from error
    weights, misfits = _read(path), []
    # Two classes may come from one logit.
    for outputs in (2, 1) if len(card.classes) == 2 else (len(card.classes),):
        for library in _libraries(host, blueprint, path):
            network = _build(host, library, blueprint, outputs, card.patch_px)
            misfits.append(_misfits(network, weights))
            if not misfits[-1]:
                network.load_state_dict(weights, strict=False)
                return network.eval(), blueprint.model_copy(update={"library": library})
    raise ModelError(
        f"{path}: does not fit '{blueprint.name}' with {len(card.classes)} classes: "
        f"{min(misfits, key=len)[0]}. Check the architecture, the classes and the patch size."
    )


def may_transform_input(name: str) -> bool:
    return name in _MAY_TRANSFORM_INPUT


def _read(path: Path) -> dict[str, Tensor]:
    try:
        return {_WRAPPERS.sub("", key): value for key, value in load_file(path).items()}
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f"{path}: cannot be read ({error}). Weights have to be a safetensors file."
        ) from error


def _libraries(host: Host, blueprint: Blueprint, path: Path) -> list[Library]:
    has: dict[Library, bool] = {
        "slidescout": blueprint.name in host.names("architecture"),
        "timm": timm.is_model(blueprint.name),
        "torchvision": blueprint.name in torchvision.models.list_models(torchvision.models),
    }
    wanted = blueprint.library if blueprint.transform_input is None else "torchvision"
    if libraries := [each for each in has if has[each] and wanted in (None, each)]:
        return libraries
    raise ModelError(
        f"{path}: {wanted or 'timm, torchvision or a plugin'} must have its architecture, but "
        f"'{blueprint.name}' is unknown. Correct the name, or import the model as an ONNX file."
    )


def _build(host: Host, library: Library, blueprint: Blueprint, outputs: int, side: int) -> Any:
    if library == "slidescout":
        return build_network(host, blueprint.name, outputs, side, pretrained=False)
    if library == "timm":
        return timm_network(blueprint.name, outputs, side, pretrained=False)
    settings: dict[str, Any] = {"num_classes": outputs}
    if may_transform_input(blueprint.name):
        settings |= {"aux_logits": False, "init_weights": False}
        settings["transform_input"] = bool(blueprint.transform_input)
    if blueprint.name.startswith("vit_"):
        settings["image_size"] = side
    return torchvision.models.get_model(blueprint.name, **settings)


def _misfits(network: nn.Module, weights: dict[str, Tensor]) -> list[str]:
    layers, misfits = network.state_dict(), []
    for key in layers | weights:
        if key in layers and key in weights:
            if layers[key].shape != weights[key].shape:
                misfits.append(f"'{key}' is {[*weights[key].shape]}, not {[*layers[key].shape]}")
        elif not _UNUSED_IN_INFERENCE.search(key):
            misfits.append(f"'{key}' is {'missing' if key in layers else 'left over'}")
    return misfits
