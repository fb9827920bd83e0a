"""Rounds a convolution's weights so that its output, rather than each weight, changes least.

Rounding each weight to its nearest step is most of the error of an int8 graph. Neighbouring
inputs are alike, so each weight's error is passed on to the weights not yet rounded (the method
known as GPTQ), and the mean of what remains goes into the bias.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]

STEPS = 64
"""Either side of zero. With 127, sums of two products overflow on x86 without VNNI."""

# Errors are traded only within a block of weights, which bounds time and memory.
_BLOCK = 576
_WINDOWS_PER_PATCH = 48


class Rounder:
    """Learns how one convolution's inputs vary together, then rounds its weights."""

    def __init__(
        self, weights: Floats, groups: int, dilations: Sequence[int], pads: Sequence[int]
    ) -> None:
        self._weights, self._groups, self._dilations, self._pads = weights, groups, dilations, pads
        _, channels, height, width = weights.shape
        divisors = (count for count in range(channels, 0, -1) if channels % count == 0)
        together = next((count for count in divisors if count * height * width <= _BLOCK), 1)
        self._width = together * height * width
        blocks = groups * channels // together
        self._count = 0
        self._sum = np.zeros((blocks, self._width))
        self._products = np.zeros((blocks, self._width, self._width), np.float32)
        self._random = np.random.default_rng(0)

    def observe(self, inputs: Floats) -> None:
        rows = self._windows(inputs).reshape(-1, len(self._sum), self._width)
        rows = np.ascontiguousarray(rows.swapaxes(0, 1))
        self._count += rows.shape[1]
        self._sum += rows.sum(axis=1)
        self._products += rows.mT @ rows

    def round(self) -> tuple[Floats, Floats]:
        """The weights, now on each output channel's steps, and what to add to the bias."""
        flat = self._weights.reshape(len(self._weights), -1)
        step = np.maximum(np.abs(flat).max(axis=1, keepdims=True), 1e-30) / STEPS
        exact = self._in_blocks(flat / step)
        # The quantiser finds the step again from the largest weight, so that one must not move.
        pinned = np.abs(exact) > STEPS - 1e-3
        mean = self._sum / self._count
        spread = self._spread(mean)
        rounded, errors = np.empty_like(exact), np.empty_like(exact)
        for at in range(self._width):
            wanted = exact[:, at] - (spread[:, at : at + 1, :at] @ errors[:, :at])[:, 0]
            nearest = np.rint(np.where(pinned[:, at], exact[:, at], wanted))
            rounded[:, at] = np.clip(nearest, -STEPS, STEPS)
            errors[:, at] = (wanted - rounded[:, at]) / spread[:, at, at, None]
        lost = self._in_rows((exact - rounded) * mean[..., None].astype(np.float32)).sum(axis=1)
        return (self._in_rows(rounded) * step).reshape(self._weights.shape), lost * step[:, 0]

    def _windows(self, inputs: Floats) -> Floats:
        """`[M, C, height, width]`: a random choice of what the kernel sees."""
        (down, across), (height, width) = self._dilations, self._weights.shape[2:]
        span = ((height - 1) * down + 1, (width - 1) * across + 1)
        top, left, bottom, right = self._pads
        padded = np.pad(inputs, [(0, 0), (0, 0), (top, bottom), (left, right)])
        windows = sliding_window_view(padded, span, axis=(2, 3))[..., ::down, ::across]
        places = (len(windows), *windows.shape[2:4])
        chosen = self._random.permutation(np.prod(places))[: _WINDOWS_PER_PATCH * len(windows)]
        patch, y, x = np.unravel_index(chosen, places)
        return windows[patch, :, y, x]

    def _spread(self, mean: Floats) -> Floats:
        """The Cholesky factor of the inverse covariance: how errors are shared out."""
        covariance = self._products / self._count - mean[:, :, None] * mean[:, None]
        # The fewer the samples, the less their covariance is believed.
        doubt = 0.01 + 0.1 * self._width / self._count
        energy = np.einsum("bii->b", self._products) / self._count / self._width
        variance = np.einsum("bii->b", covariance) / self._width
        damping = doubt * np.abs(variance) + 1e-4 * energy + 1e-12
        covariance = covariance / damping[:, None, None] + np.eye(self._width)
        return np.linalg.cholesky(np.linalg.inv(covariance)).astype(np.float32)

    def _in_blocks(self, rows: Floats) -> Floats:
        """`[outputs, inputs]` to `[blocks, inputs of a block, outputs of its group]`."""
        grouped = rows.reshape(self._groups, len(rows) // self._groups, -1)
        return np.ascontiguousarray(grouped.mT).reshape(len(self._sum), self._width, -1)

    def _in_rows(self, blocks: Floats) -> Floats:
        return blocks.reshape(self._groups, -1, blocks.shape[2]).mT.reshape(len(self._weights), -1)
