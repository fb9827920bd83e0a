"""A torch network to a model folder."""

import copy
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from safetensors.torch import save
from torch import nn

from slidescout_contracts import GRAPH_FILES, WEIGHTS_FILE, ModelCard, ModelError

from ..runtimes.failures import gist
from ..runtimes.torch_network import PatchNetwork
from .folders import MAX_GRAPH_BYTES, check_parity, finish, staged
from .pooling import replace_adaptive_pooling
from .quiet import quietly
from .samples import Sample, probe_patches
from .wrapping import OPSET, wrap


def export_model(
    network: nn.Module,
    card: ModelCard,
    folder: Path,
    *,
    mean: Sequence[float],
    std: Sequence[float],
    calibration: Sample | None,
    validation: Sample | None,
    weights: bool = True,
) -> ModelCard:
    """Write the graphs, weights and card into `folder`, and return the card with its checks.

    `network` takes `(pixel / 255 - mean) / std` as float NCHW and gives logits; it is left as it
    is. The samples' patches are `card.patch_px` wide. Without both there is only an fp32 graph.
    """
    name = str(card.architecture.get("name", type(network).__name__))
    if 4 * sum(each.numel() for each in network.parameters()) > MAX_GRAPH_BYTES:
        raise ModelError(f"{name}: its weights pass the 2 GB of an ONNX file. Use a smaller one.")
    architecture = card.architecture | {"mean": [*map(float, mean)], "std": [*map(float, std)]}
    card = card.model_copy(update={"architecture": architecture})
    network = copy.deepcopy(network).cpu().float().eval()
    for parameter in network.parameters():
        parameter.data = parameter.data.contiguous()
    patches = probe_patches(validation or calibration, card.patch_px)
    expected = PatchNetwork(network, mean, std)(torch.tensor(patches)).numpy()
    if expected.shape[1:] != (len(card.classes),):
        raise ModelError(
            f"{name}: gives {expected.shape[1]} classes, but {len(card.classes)} are named. "
            "Name every class, in the network's order."
        )
    with staged(folder) as stage:
        if weights:
            (stage / WEIGHTS_FILE).write_bytes(_serialised(network))
        graph = _trace(network, card.patch_px, name)
        binary = graph.graph.output[0].type.tensor_type.shape.dim[-1].dim_value == 1
        graph = wrap(
            graph,
            patch_px=card.patch_px,
            classes=len(card.classes),
            mean=mean,
            std=std,
            binary=binary,
        )
        onnx.save(graph, stage / GRAPH_FILES["fp32"])
        del graph, network
        check_parity(stage, card, patches, expected, name)
        return finish(stage, card, calibration, validation)


def _serialised(network: nn.Module) -> bytes:
    # safetensors refuses tensors that share memory, as tied weights do.
    return save({key: value.contiguous().clone() for key, value in network.state_dict().items()})


def _trace(network: nn.Module, patch_px: int, name: str) -> onnx.ModelProto:
    replace_adaptive_pooling(network)
    try:
        with quietly():
            program = torch.onnx.export(
                network,
                (torch.zeros(2, 3, patch_px, patch_px),),
                dynamo=True,
                dynamic_shapes=({0: torch.export.Dim.DYNAMIC},),
                opset_version=OPSET,
                verbose=False,
            )
    except Exception as error:
        raise ModelError(
            f"{name}: torch cannot export it to ONNX at {patch_px} px "
            f"({gist(error.__cause__ or error)}). Choose another architecture."
        ) from error
    assert program is not None
    return program.model_proto
