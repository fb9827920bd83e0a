"""The rate and the error of each way to make an int8 graph.

    python -m benchmarks.precisions DATA TIMM_NAME

The model is an ImageNet trunk with a logistic head fitted to DATA, a folder per class. Rates are
patches per second of CPU time, on one thread.
"""

import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from slidescout.patchsets.opening import open_patch_set
from slidescout_contracts import GRAPH_FILES, ModelCard
from slidescout_plugins.classifiers.export.from_torch import export_model
from slidescout_plugins.classifiers.export.quiet import quietly
from slidescout_plugins.classifiers.export.samples import at_most, batches
from slidescout_plugins.classifiers.export.to_int8 import write_int8
from slidescout_plugins.classifiers.export.wrapping import OURS
from slidescout_plugins.classifiers.runtimes import sessions
from slidescout_plugins.classifiers.training.architectures import normalisation, timm_network

PATCHES = 256


def export_fitted(name, sample, folder):
    data, indices = sample
    network = timm_network(name, 0, data.patch_px, pretrained=True).eval()
    mean, std = normalisation(network)
    with torch.no_grad():
        images = (torch.tensor((batch / 255 - mean) / std).float() for batch in batches(sample, 8))
        features = torch.cat([network(each.permute(0, 3, 1, 2)) for each in images])
    fitted = LogisticRegression(max_iter=300).fit(features, data.labels[indices])
    network.reset_classifier(len(data.classes))
    head = {"weight": torch.tensor(fitted.coef_), "bias": torch.tensor(fitted.intercept_)}
    network.get_classifier().load_state_dict(head)
    card = ModelCard(format=1, classes=data.classes, patch_px=data.patch_px, mpp=0.5)
    export_model(network, card, folder, mean=mean, std=std, calibration=None, validation=None)


def write_plain(source, target, sample, weights, reduce_range):
    """onnxruntime's own static, per-channel quantisation."""
    from onnxruntime.quantization import QuantType, quantize_static

    feeds = ({OURS + "patches": batch} for batch in batches(sample, 8))
    quantize_static(
        source,
        target,
        SimpleNamespace(get_next=lambda: next(feeds, None)),
        nodes_to_exclude=[OURS + name for name in ("normalised", "probabilities")],
        activation_type=QuantType.QUInt8,
        weight_type=QuantType[weights],
        per_channel=True,
        reduce_range=reduce_range,
    )


def measure(graph, checked):
    session = sessions.cpu_session(graph, threads=1)
    sessions.run(session, checked[0])
    start = time.process_time()
    probabilities = np.concatenate([sessions.run(session, batch) for batch in checked])
    return probabilities, len(probabilities) / (time.process_time() - start)


def main(path, name):
    torch.set_num_threads(1)
    data = open_patch_set(path)
    everything = np.arange(len(data.labels))
    fitting = at_most((data, everything), PATCHES)
    checked = list(batches(at_most((data, np.setdiff1d(everything, fitting[1])), PATCHES), 8))
    recipes = {
        "slidescout's int8": write_int8,
        "u8s8, 7-bit weights": lambda *given: write_plain(*given, "QInt8", True),
        "u8s8, 8-bit weights": lambda *given: write_plain(*given, "QInt8", False),
        "u8u8": lambda *given: write_plain(*given, "QUInt8", False),
    }
    with tempfile.TemporaryDirectory() as folder:
        export_fitted(name, fitting, Path(folder))
        source, target = Path(folder) / GRAPH_FILES["fp32"], Path(folder) / GRAPH_FILES["int8"]
        fp32, rate = measure(source, checked)
        print(f"{'fp32':20} {rate:5.0f} /s")
        for label, write in recipes.items():
            with quietly():
                write(source, target, fitting)
            found, rate = measure(target, checked)
            same = np.mean(found.argmax(axis=1) == fp32.argmax(axis=1))
            moved = np.abs(found - fp32).sum(axis=1).mean() / 2
            print(
                f"{label:20} {rate:5.0f} /s  same class {same:6.1%}  probability moved {moved:.3f}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
