"""A torch network with the input and output of a model folder's graph."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class PatchNetwork(nn.Module):
    """From uint8 `[N, H, W, 3]` to probabilities. A lone logit is the second of two classes."""

    mean: Tensor
    std: Tensor

    def __init__(self, network: nn.Module, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("mean", torch.tensor(mean, dtype=torch.float32).view(3, 1, 1))
        self.register_buffer("std", torch.tensor(std, dtype=torch.float32).view(3, 1, 1))
        self.eval()

    @torch.inference_mode()
    def forward(self, patches: Tensor) -> Tensor:
        logits = self.network((patches.permute(0, 3, 1, 2) / 255 - self.mean) / self.std).float()
        if logits.shape[1] == 1:
            logits = torch.cat([torch.zeros_like(logits), logits], dim=1)
        return logits.softmax(dim=1)
