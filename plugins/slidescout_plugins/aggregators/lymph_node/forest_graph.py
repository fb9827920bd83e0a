"""A scikit-learn forest as an ONNX graph."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper

_ML = "ai.onnx.ml"


def forest_graph(forest: Any, takes: str, gives: str) -> ModelProto:
    """From `[slides, features]` to `[slides, 1]`: the trees' mean probability of class 1."""
    columns: dict[str, list[Any]] = defaultdict(list)
    for number, estimator in enumerate(forest.estimators_):
        for name, values in _columns(estimator.tree_, number).items():
            columns[name] += values.tolist()
    trees = helper.make_node("TreeEnsembleRegressor", [takes], [gives], domain=_ML)
    attributes = {**columns, "aggregate_function": "AVERAGE", "n_targets": 1}
    trees.attribute.extend(helper.make_attribute(name, it) for name, it in attributes.items())
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["slides", width])]
        for name, width in ((takes, forest.n_features_in_), (gives, 1))
    )
    graph = helper.make_graph([trees], "forest", inputs, outputs)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_ML, 3)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)


def _columns(tree: Any, number: int) -> dict[str, NDArray[Any]]:
    nodes, is_leaf = np.arange(tree.node_count), tree.children_left < 0
    leaves = nodes[is_leaf]
    return {
        "nodes_treeids": np.full_like(nodes, number),
        "nodes_nodeids": nodes,
        "nodes_modes": np.where(is_leaf, "LEAF", "BRANCH_LEQ"),
        "nodes_featureids": tree.feature.clip(0),
        "nodes_values": _rounded_down(tree.threshold),
        "nodes_truenodeids": tree.children_left.clip(0),
        "nodes_falsenodeids": tree.children_right.clip(0),
        "target_treeids": np.full_like(leaves, number),
        "target_nodeids": leaves,
        "target_ids": np.zeros_like(leaves),
        "target_weights": tree.value[leaves, 0, 1],
    }


def _rounded_down(thresholds: NDArray[np.float64]) -> NDArray[np.float32]:
    """A threshold that was rounded up could reach the very value that it is to keep out."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
