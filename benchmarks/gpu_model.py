"""The GPU benchmark's model, and its rates with nothing around it. Its weights are random."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torchvision

from slidescout_contracts import ModelCard
from slidescout_plugins.classifiers.export.from_torch import export_model
from slidescout_plugins.classifiers.export.to_fp16 import write_fp16
from slidescout_plugins.classifiers.runtimes import cuda, sessions
from slidescout_plugins.classifiers.training.learner import Learner
from slidescout_plugins.classifiers.training.options import TrainingOptions
from tests.support.training import coloured_patches

from .resnet import CLASSES
from .slides import CACHE


def random_resnet18(cache: Path = CACHE) -> Path:
    folder = cache / "random-resnet18"
    if not folder.exists():
        torch.manual_seed(0)
        card = ModelCard(
            format=1,
            classes=CLASSES,
            patch_px=224,
            mpp=0.5,
            roles={"tumour": ["tumor"], "stroma": ["stroma"]},
            architecture={"name": "resnet18", "library": "torchvision"},
        )
        network = torchvision.models.resnet18(num_classes=len(CLASSES))
        normalise = {"mean": [0.7] * 3, "std": [0.2] * 3}
        export_model(network, card, folder, **normalise, calibration=None, validation=None)
        write_fp16(folder / "model.onnx", folder / "model.fp16.onnx")
    return folder


def session_rate(graph: Path) -> float:
    """The best that `session.run` does, over batch sizes and layouts, on patches in memory."""
    cuda.load_libraries()
    rates = []
    for nhwc in (False, True):
        session = cuda.cuda_session(graph, [cuda.cuda_provider(nhwc)])
        for size in (128, 256):
            batch = np.random.default_rng(0).integers(256, size=(size, 224, 224, 3), dtype=np.uint8)
            rates.append(size * calls_a_second(partial(sessions.run, session, batch)))
    return max(rates)


def training_rate(device: str) -> float:
    """Patches a second in the second epoch, with the default augmentation, on synthetic patches."""
    patches, options = (
        coloured_patches(5, 100, 224),
        TrainingOptions(arch="resnet18", batch_size=125),
    )
    network, everything = torchvision.models.resnet18(num_classes=3), np.arange(len(patches.labels))
    learner = Learner(network, patches, everything, options, torch.device(device))
    learner.train_epoch(0, seed=0)
    return len(everything) / learner.train_epoch(1, seed=0)["seconds"]


def calls_a_second(call: Callable[[], object], seconds: float = 0.7) -> float:
    call()
    start, calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < seconds:
        call()
        calls += 1
    return calls / spent
