"""Classifies overlapping patches from one pass of an ONNX graph over a block that holds them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx

from slidescout_contracts import Corners, ModelCard, Probabilities
from slidescout_contracts.reading import Image

from .failures import gist
from .sessions import Run
from .sliding_graph import cannot_share, sliding_graph

REACH_PX = 768
"""How much wider than a patch a block is. Every usual stride of a trunk divides it."""


@dataclass(frozen=True)
class OnnxBlocks:
    """The contracts' `BlockClassifier`."""

    block_px: int
    across: int
    run: Run

    def predict(self, block: Image, corners: Corners) -> Probabilities:
        windows = self.run(block[None]).reshape(self.across, self.across, -1)
        # A patch between windows takes a blend of their logits. Where the head is linear, that is
        # the same as pooling with a part of each feature on its edge.
        logits = np.log(np.maximum(windows, np.finfo(np.float32).tiny))
        places = corners * (self.across - 1) / REACH_PX
        before = np.minimum(places.astype(np.intp), self.across - 2)
        (x, y), (right, down) = before.T, (places - before).T[..., None]
        upper = logits[y, x] * (1 - right) + logits[y, x + 1] * right
        lower = logits[y + 1, x] * (1 - right) + logits[y + 1, x + 1] * right
        odds = np.exp(upper * (1 - down) + lower * down)
        return (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)


def open_blocks(graph: Path, card: ModelCard, start: Callable[[Path], Run]) -> OnnxBlocks:
    """`start` opens a graph on the classifier's device. One block is run, to fail early."""
    side = card.patch_px + REACH_PX
    sliding = sliding_graph(graph, card.patch_px, side)
    with TemporaryDirectory() as folder:
        onnx.save(sliding.model, path := Path(folder, graph.name))
        run = start(path)
    try:
        output = run(np.zeros((1, side, side, 3), np.uint8))
    except Exception as error:
        raise cannot_share(graph, f"it fails on a block of {side} px ({gist(error)})") from error
    if output.shape != (sliding.across**2, len(card.classes)):
        raise cannot_share(graph, "its head takes a fixed number of patches")
    return OnnxBlocks(side, sliding.across, run)
