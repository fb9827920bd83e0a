"""Builds a network by name: a plugin's architecture, or else any of timm's."""

from pathlib import Path
from typing import Any

import timm
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import nn

from slidescout_contracts import ConfigError, Host, ModelError
from slidescout_contracts.training import Architecture


def build_network(
    host: Host, name: str, classes: int, patch_px: int, pretrained: bool
) -> nn.Module:
    """The same arguments give the same layers, whether `pretrained` or not."""
    named = host.names("architecture")
    if name in named:
        architecture: Architecture = host.create("architecture", name)
        return architecture.build(classes, patch_px, pretrained)
    if not timm.is_model(name):
        raise ConfigError(
            f"There is no architecture named '{name}'. Choose a timm model or one of: "
            f"{', '.join(named)}."
        )
    return timm_network(name, classes, patch_px, pretrained)


def timm_network(name: str, classes: int, patch_px: int, pretrained: bool) -> Any:
    try:
        published = timm.models.get_pretrained_cfg(name)
    except RuntimeError as error:
        raise ConfigError(f"timm has no weights named '{name}'. Correct the tag.") from error
    settings: dict[str, Any] = {}
    if published and published.fixed_input_size:
        settings["img_size"] = patch_px
    if pretrained:
        # Left to itself, timm falls back on pickled weights.
        file = _download(name, published.hf_hub_id if published else None)
        settings["pretrained_cfg_overlay"] = {"file": file, "custom_load": False}
    return timm.create_model(name, pretrained=pretrained, num_classes=classes, **settings)


def normalisation(network: nn.Module) -> tuple[list[float], list[float]]:
    """The mean and standard deviation that the network expects of RGB in 0..1."""
    published = getattr(network, "pretrained_cfg", {})
    return (
        list(published.get("mean", IMAGENET_DEFAULT_MEAN)),
        list(published.get("std", IMAGENET_DEFAULT_STD)),
    )


def start_from(network: nn.Module, path: Path, classes: int) -> None:
    """Load a safetensors file. Only the heads may be missing from it, or be of another size."""
    try:
        stored = load_file(path)
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path}: cannot be read ({error}). Name a safetensors file.") from error
    fitting = {}
    for key, tensor in network.state_dict().items():
        if key in stored and stored[key].shape == tensor.shape:
            fitting[key] = stored[key]
        elif tensor.ndim and len(tensor) != classes and not key.lower().startswith("aux"):
            raise ModelError(
                f"{path}: has no '{key}' of shape {list(tensor.shape)}. "
                "Name weights that were saved from this architecture."
            )
    network.load_state_dict(fitting, strict=False)


def _download(name: str, repository: str | None) -> str:
    remedy = "Give --weights a safetensors file, or train --from-scratch."
    if not repository:
        raise ModelError(f"'{name}' has no published safetensors weights. {remedy}")
    try:
        return hf_hub_download(repository, "model.safetensors")
    except Exception as error:  # The hub's client raises many unrelated types.
        raise ModelError(
            f"hf:{repository}: the weights of '{name}' cannot be fetched "
            f"({type(error).__name__}). {remedy}"
        ) from error
