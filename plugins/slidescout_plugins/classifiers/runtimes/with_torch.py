"""The `torch` classifier."""

from dataclasses import dataclass
from functools import partial

import torch

from slidescout_contracts import (
    WEIGHTS_FILE,
    ModelError,
    ModelRequest,
    Patches,
    Probabilities,
    Runtime,
)
from slidescout_contracts.system import usable_cores

from .batches import BatchedClassifier
from .devices import RealDevice, default_batch_size, load_on
from .failures import BatchError, gist
from .gpu import UnusableGpuError
from .graph_files import digest
from .options import TorchOptions
from .precisions import RealPrecision
from .torch_network import PatchNetwork
from .torch_weights import load_network


@dataclass(frozen=True)
class TorchLoader:
    options: TorchOptions

    def load(self, request: ModelRequest) -> BatchedClassifier:
        path = request.folder / WEIGHTS_FILE
        if not path.is_file():
            raise ModelError(f"{path}: the model has no such weights. Use the onnx classifier.")
        network, blueprint = load_network(request.host, request.card, path)
        torch.set_num_threads(self.options.threads or usable_cores())
        network = PatchNetwork(network, blueprint.mean, blueprint.std)
        return load_on(request.device, partial(self._place, request, network))

    def _place(
        self,
        request: ModelRequest,
        network: torch.nn.Module,
        device: RealDevice,
        notes: tuple[str, ...],
    ) -> BatchedClassifier:
        if device == "cuda" and not torch.cuda.is_available():
            raise UnusableGpuError(
                "this torch cannot use CUDA. Install a CUDA build of torch that suits the driver."
            )
        # TF32 rounds as coarsely as fp16 does, which no one asked for.
        torch.backends.cudnn.allow_tf32 = False
        card, path = request.card, request.folder / WEIGHTS_FILE
        precision = _precision(request, device)
        batch_size = self.options.batch_size or default_batch_size(device, card.patch_px)

        def forward(patches: Patches) -> Probabilities:
            try:
                with torch.autocast(device, torch.float16, enabled=precision == "fp16"):
                    return network(torch.tensor(patches, device=device)).cpu().numpy()
            except (RuntimeError, AssertionError) as error:
                raise BatchError.of(path, patches, error) from error

        runtime = Runtime(device, precision, digest([path]), batch_size, notes)
        classifier = BatchedClassifier(card, runtime, path, forward)
        try:
            network.to(device)
            classifier.warm_up()
        except (RuntimeError, BatchError) as error:
            if device == "cuda":
                raise UnusableGpuError(
                    f"torch failed on CUDA ({gist(error.__cause__ or error)}). Free the GPU, "
                    "lower the classifier's batch_size, or install a torch that supports this GPU."
                ) from error
            raise
        return classifier


def _precision(request: ModelRequest, device: RealDevice) -> RealPrecision:
    # The card's checks are of the ONNX graphs, so `auto` has no ground to leave fp32.
    if request.precision in ("auto", "fp32"):
        return "fp32"
    if (request.precision, device) == ("fp16", "cuda"):
        return "fp16"
    raise ModelError(
        f"{request.folder}: the torch classifier has no {request.precision} on {device}. "
        "Use --precision auto, or the onnx classifier."
    )
