"""Adaptive pooling that exports at every patch size."""

import numpy as np
import torch
from torch import Tensor, nn


def replace_adaptive_pooling(network: nn.Module) -> None:
    """ONNX has no operator for VGG's and AlexNet's pooling unless the sizes divide evenly."""
    for name, child in network.named_children():
        if not isinstance(child, nn.AdaptiveAvgPool2d):
            replace_adaptive_pooling(child)
        elif isinstance(side := child.output_size, int) and side > 1:
            setattr(network, name, _MatrixPool(side, side))
        elif isinstance(side, tuple) and side[0] and side[1] and side != (1, 1):
            setattr(network, name, _MatrixPool(side[0], side[1]))


class _MatrixPool(nn.Module):
    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.height, self.width = height, width

    def forward(self, features: Tensor) -> Tensor:
        height, width = features.shape[-2:]
        if (height, width) == (self.height, self.width):
            return features
        return _averages(height, self.height) @ features @ _averages(width, self.width).T


def _averages(inputs: int, outputs: int) -> Tensor:
    """`[outputs, inputs]`: each row averages the window that torch gives that output."""
    matrix = np.zeros((outputs, inputs), np.float32)
    for row in range(outputs):
        start, stop = row * inputs // outputs, -(-(row + 1) * inputs // outputs)
        matrix[row, start:stop] = 1 / (stop - start)
    return torch.tensor(matrix.tolist())
