"""Fits the ratio's network with torch, and writes it as ONNX."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from .network import GAINS, NetworkCard

WIDTH = 16
DILATIONS = (1, 2, 4, 1)
"""Each box sees eight others each way, which is wider than the pathologist's 3 mm."""
TINY = 1e-12


@dataclass(frozen=True)
class Example:
    counts: NDArray[np.float32]
    """As `box_counts` gives them."""
    stroma_fraction: float


class GainNetwork(nn.Module):
    def __init__(self, card: NetworkCard) -> None:
        super().__init__()
        widths = [len(card.classes), WIDTH, WIDTH, WIDTH, len(GAINS)]
        self.layers = [
            nn.Conv2d(takes, gives, 3, padding=dilation, dilation=dilation)
            for takes, gives, dilation in zip(widths, widths[1:], DILATIONS, strict=False)
        ]
        hidden = [step for layer in self.layers[:-1] for step in (layer, nn.ReLU())]
        self.gains = nn.Sequential(*hidden, self.layers[-1], nn.Sigmoid())
        # Equal gains at first: it starts from the plain ratio of the whole slide.
        for parameter in self.layers[-1].parameters():
            nn.init.zeros_(parameter)
        plays = [np.isin(card.classes, card.roles[role]) for role in GAINS]
        self._plays = torch.tensor(np.array(plays), dtype=torch.float32)

    def forward(self, counts: NDArray[np.float32]) -> torch.Tensor:
        """The stroma fraction of one slide."""
        boxes = torch.tensor(counts.copy()).permute(2, 0, 1)
        by_role = torch.tensordot(self._plays, boxes, dims=1)
        tumour, stroma = (self.gains(boxes) * by_role).sum(dim=(1, 2))
        return stroma / (tumour + stroma + TINY)

    def rmse(self, examples: Sequence[Example]) -> float:
        with torch.no_grad():
            errors = [float(self(each.counts)) - each.stroma_fraction for each in examples]
        return float(np.sqrt(np.mean(np.square(errors))))

    def fit(
        self, examples: Sequence[Example], epochs: int, rate: float, rng: np.random.Generator
    ) -> None:
        """One slide a step, since they differ in size. Each is mirrored and turned at random."""
        optimiser = torch.optim.Adam(self.parameters(), rate)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
        for _ in range(epochs):
            for example in (examples[int(index)] for index in rng.permutation(len(examples))):
                turned = np.rot90(example.counts[:: rng.choice([1, -1])], int(rng.integers(4)))
                optimiser.zero_grad()
                torch.autograd.backward((self(turned) - example.stroma_fraction) ** 2)
                optimiser.step()
            schedule.step()

    def save(self, path: Path) -> None:
        nodes, constants, flowing = [], [], "counts"
        for number, (layer, dilation) in enumerate(zip(self.layers, DILATIONS, strict=True)):
            own = {f"{key}{number}": value.numpy() for key, value in layer.state_dict().items()}
            constants += [numpy_helper.from_array(value, name) for name, value in own.items()]
            is_last = layer is self.layers[-1]
            summed, result = f"sum{number}", "gains" if is_last else f"features{number}"
            reach = {"dilations": [dilation] * 2, "pads": [dilation] * 4}
            nodes += [
                helper.make_node("Conv", [flowing, *own], [summed], **reach),  # type: ignore[arg-type]
                helper.make_node("Sigmoid" if is_last else "Relu", [summed], [result]),
            ]
            flowing = result
        takes, gives = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, depth, "rows", "columns"])
            for name, depth in (("counts", self.layers[0].in_channels), ("gains", len(GAINS)))
        )
        graph = helper.make_graph(nodes, "ratio", [takes], [gives], constants)
        opsets = [helper.make_opsetid("", 17)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)


@contextmanager
def new_network(card: NetworkCard, seed: int) -> Iterator[GainNetwork]:
    """On one thread: the layers are so small that more would mostly wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield GainNetwork(card)
    finally:
        torch.set_num_threads(threads)
