"""The loss, the optimiser and its schedule."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn, optim

from slidescout_contracts import ConfigError

from .options import TrainingOptions

AUXILIARY_WEIGHT = 0.3
"""As GoogLeNet's authors trained it."""
WARM_UP = 0.05


def freeze(network: nn.Module, names: list[str]) -> None:
    """Batch norm in a frozen layer still follows the new data's statistics."""
    layers = dict(network.named_modules())
    for name in names:
        if name not in layers:
            known = ", ".join(name for name, _ in network.named_children())
            raise ConfigError(f"'frozen' names '{name}', which is no layer. Choose from: {known}.")
        layers[name].requires_grad_(False)
    if not any(weights.requires_grad for weights in network.parameters()):
        raise ConfigError("'frozen' leaves nothing to train. Name fewer layers.")


def make_loss(
    labels: NDArray[np.intp], options: TrainingOptions, device: torch.device
) -> Callable[[list[Tensor], Tensor], Tensor]:
    """Cross-entropy over the main head and any auxiliary ones."""
    counts = np.bincount(labels)
    balance = counts.mean() / counts if options.class_weights else np.ones(len(counts))
    weights = torch.tensor(balance, dtype=torch.float32, device=device)
    each = nn.CrossEntropyLoss(reduction="none", label_smoothing=options.label_smoothing)

    def loss(heads: list[Tensor], truth: Tensor) -> Tensor:
        # torch's own class weights are divided by their sum in the batch, and skew smoothing.
        main, *auxiliary = ((each(head, truth) * weights[truth]).mean() for head in heads)
        return main + AUXILIARY_WEIGHT * sum(auxiliary)

    return loss


def make_optimiser(network: nn.Module, options: TrainingOptions) -> optim.Optimizer:
    learning = [weights for weights in network.parameters() if weights.requires_grad]
    groups = [
        {"params": learning[:-2], "boost": 1},
        {"params": learning[-2:], "boost": options.head_boost},
    ]
    if options.optimiser == "sgd":
        return optim.SGD(groups, momentum=0.9, weight_decay=options.weight_decay, fused=True)
    adam = optim.AdamW if options.optimiser == "adamw" else optim.Adam
    return adam(groups, weight_decay=options.weight_decay, fused=True)


def set_rate(optimiser: optim.Optimizer, options: TrainingOptions, progress: float) -> None:
    rate = options.learning_rate
    if options.schedule == "cosine":
        rate *= min(1, progress / WARM_UP) * (1 + math.cos(math.pi * progress)) / 2
    for group in optimiser.param_groups:
        group["lr"] = rate * group["boost"]
