"""The loss, the optimiser and its schedule."""

import math

import numpy as np
import torch
from torch import Tensor, nn, optim

from slidescout_contracts import ConfigError
from slidescout_contracts.training import PatchSet

from .batches import Indices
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


def patch_weights(patches: PatchSet, training: Indices, options: TrainingOptions) -> Tensor:
    """What each patch of the set counts for in the loss. The training patches average 1."""
    labels, weights = patches.labels[training], np.ones(len(training))
    if patches.groups is not None:
        _, groups = np.unique(patches.groups[training], return_inverse=True)
        alike = groups * len(patches.classes) + labels
        weights /= np.bincount(alike)[alike] ** options.slide_balance
    if options.class_weights:
        weights /= np.bincount(labels, weights)[labels]
    of_all = np.zeros(len(patches.labels), np.float32)
    of_all[training] = weights / weights.mean()
    return torch.from_numpy(of_all)


def weighted_loss(heads: list[Tensor], truth: Tensor, weights: Tensor, smoothing: float) -> Tensor:
    """Cross-entropy over the main head and any auxiliary ones."""
    each = nn.CrossEntropyLoss(reduction="none", label_smoothing=smoothing)
    main, *auxiliary = ((each(head, truth) * weights).mean() for head in heads)
    return main + AUXILIARY_WEIGHT * sum(auxiliary)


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
