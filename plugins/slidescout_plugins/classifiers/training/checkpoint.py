"""One safetensors file from which a killed training goes on at the end of its last epoch."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from slidescout_contracts import ConfigError
from slidescout_contracts.system import written_whole

from .learner import Learner

FORMAT = 1


@dataclass
class Progress:
    settings: dict[str, Any]
    """All that must be the same for training to go on."""
    history: list[dict[str, Any]] = field(default_factory=list)
    kept_epoch: int = 0
    """Counted from 1."""


def snapshot(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        key: tensor.detach().to("cpu", copy=True, memory_format=torch.contiguous_format)
        for key, tensor in tensors.items()
    }


def save(path: Path, progress: Progress, learner: Learner, kept: dict[str, Tensor]) -> None:
    parts = {"network": learner.network.state_dict(), "average": learner.average.state_dict()}
    parts |= {str(place): state for place, state in learner.optimiser.state_dict()["state"].items()}
    parts = {name: snapshot(part) for name, part in parts.items()} | {"kept": kept}
    tensors = {f"{name}/{key}": part[key] for name, part in parts.items() for key in part}
    with written_whole(path) as partial:
        save_file(tensors, partial, {f"progress_{FORMAT}": json.dumps(asdict(progress))})


def read_progress(path: Path, settings: dict[str, Any]) -> Progress:
    """How far an earlier training with these settings got."""
    if not path.exists():
        return Progress(settings)
    try:
        with safe_open(path, "pt") as file:
            progress = Progress(**json.loads(file.metadata()[f"progress_{FORMAT}"]))
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ConfigError(
            f"{path}: is not a checkpoint that can be resumed. Move it, or choose another --out."
        ) from error
    for key, value in settings.items():
        if progress.settings.get(key) != value:
            raise ConfigError(
                f"{path}: is from an unfinished training whose '{key}' differed. "
                "Repeat that command to resume it, or delete this file to start again."
            )
    return progress


def restore(path: Path, learner: Learner) -> dict[str, Tensor]:
    """Put the learner back as it was, and give the weights of the epoch kept so far."""
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for name, tensor in load_file(path).items():
        part, _, key = name.partition("/")
        parts[part][key] = tensor
    learner.network.load_state_dict(parts["network"])
    learner.average.load_state_dict(parts["average"])
    state = {int(place): part for place, part in parts.items() if place.isdigit()}
    learner.optimiser.load_state_dict(learner.optimiser.state_dict() | {"state": state})
    # Fused optimisers silently assume that their state is laid out in memory as the weights are.
    for weights, moments in learner.optimiser.state.items():
        for key in moments.keys() - {"step"}:
            moments[key] = torch.empty_like(weights).copy_(moments[key])
    return parts["kept"]
