"""Small model folders, built by hand without torch."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

COLOURS = {"fat": (235, 230, 235), "stroma": (225, 140, 180), "tumor": (110, 50, 150)}
ROLES = {"tumour": ["tumor"], "stroma": ["stroma"]}
PASSED = {
    "patches": 500,
    "agreement": 0.99,
    "accuracy_change": 0.0,
    "recall_change": {"tumour": 0.0, "stroma": 0.0},
}


def save_graph(path, nodes, takes, gives, constants=None, **save):
    """`takes` and `gives` are each a name, an element type and a shape."""
    graph = helper.make_graph(
        nodes,
        "model",
        [helper.make_tensor_value_info(*takes)],
        [helper.make_tensor_value_info(*gives)],
        [numpy_helper.from_array(value, name) for name, value in (constants or {}).items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, path, **save)
    return path


def colour_model(folder, colours, roles, patch_px=32, mpp=0.5) -> Path:
    """A model that calls each patch by the class whose RGB colour is nearest its mean colour.

    The probabilities are the softmax of -(squared distance) / 100.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    centres = np.array(list(colours.values()), np.float32)
    save_graph(
        folder / "model.onnx",
        [
            helper.make_node("Cast", ["patches"], ["pixels"], to=TensorProto.FLOAT),
            helper.make_node("ReduceMean", ["pixels"], ["colour"], axes=[1, 2], keepdims=0),
            helper.make_node("Gemm", ["colour", "weights", "bias"], ["logits"]),
            helper.make_node("Softmax", ["logits"], ["probabilities"]),
        ],
        ("patches", TensorProto.UINT8, ["N", patch_px, patch_px, 3]),
        ("probabilities", TensorProto.FLOAT, ["N", len(colours)]),
        {"weights": 2 * centres.T / 100, "bias": -(centres**2).sum(axis=1) / 100},
    )
    card = {"format": 1, "classes": list(colours), "patch_px": patch_px, "mpp": mpp, "roles": roles}
    (folder / "card.json").write_text(json.dumps(card))
    return folder


def edit_card(folder, **changes):
    path = folder / "card.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def add_graph(folder, precision, **changes):
    """A copy of the fp32 graph under another precision's name, with a check on the card."""
    (folder / f"model.{precision}.onnx").write_bytes((folder / "model.onnx").read_bytes())
    checks = json.loads((folder / "card.json").read_text()).get("checks", {})
    edit_card(folder, checks=checks | {precision: PASSED | changes})


def normalised(patches, mean, std):
    """Float NCHW, as networks take it."""
    return ((patches / 255 - np.array(mean)) / np.array(std)).astype("f4").transpose(0, 3, 1, 2)
