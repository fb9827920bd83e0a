"""Size and onnxruntime rate of each architecture: 9 classes, 224 px, fp32, random weights.

python -m benchmarks.architectures [NAME...]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from slidescout.models import PluginHost
from slidescout.registry import Registry
from slidescout_contracts import GRAPH_FILES, ModelCard
from slidescout_plugins.classifiers.export.from_torch import export_model
from slidescout_plugins.classifiers.training.architectures import build_network, normalisation

CARD = ModelCard(format=1, classes=list("123456789"), patch_px=224, mpp=0.49)
BATCH = 8


def patches_per_cpu_second(model):
    patches = np.random.default_rng(0).integers(256, size=(BATCH, 224, 224, 3), dtype=np.uint8)
    seconds = []
    for _ in range(3):
        start = time.process_time()
        model.predict(patches)
        seconds.append(time.process_time() - start)
    return BATCH / min(seconds)


def main(names):
    host = PluginHost(Registry.installed(), "cpu", "fp32")
    print("| architecture | model.onnx, MB | patches a second, one core |")
    for name in names or host.names("architecture"):
        network = build_network(host, name, len(CARD.classes), CARD.patch_px, pretrained=False)
        mean, std = normalisation(network)
        with tempfile.TemporaryDirectory() as folder:
            only_fp32 = {"calibration": None, "validation": None, "weights": False}
            export_model(network, CARD, Path(folder), mean=mean, std=std, **only_fp32)
            megabytes = Path(folder, GRAPH_FILES["fp32"]).stat().st_size / 1e6
            rate = patches_per_cpu_second(host.load_model(folder, options={"threads": 1}))
        print(f"| {name} | {megabytes:.1f} | {rate:.1f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
