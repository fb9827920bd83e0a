"""What `auto`, `cpu` and `cuda` mean, for every runtime."""

from collections.abc import Callable
from typing import Literal

from slidescout_contracts import Device, ModelError

from . import gpu

type RealDevice = Literal["cpu", "cuda"]

_PIXELS_IN_A_BATCH = {"cpu": 8 * 224**2, "cuda": 128 * 224**2}
_LARGEST_BATCH = 512


def load_on[Loaded](
    device: Device, load: Callable[[RealDevice, tuple[str, ...]], Loaded]
) -> Loaded:
    """Call `load` with a real device and notes for the user. Only `auto` may leave the GPU."""
    if device == "cpu":
        return load("cpu", ())
    try:
        if gpu.driver_cuda_version() is not None:
            return load("cuda", ())
    except gpu.UnusableGpuError as error:
        if device == "cuda":
            raise ModelError(f"--device cuda: {error}") from error
        return load("cpu", (f"A GPU is visible, but the model runs on the CPU: {error}",))
    if device == "cuda":
        raise ModelError(
            "--device cuda: no NVIDIA GPU is visible. Check nvidia-smi and CUDA_VISIBLE_DEVICES, "
            "start a container with --gpus all, or use --device cpu."
        )
    return load("cpu", ())


def default_batch_size(device: RealDevice, patch_px: int) -> int:
    """A CPU is fastest while a batch stays in its cache; a GPU needs a large one to be busy."""
    return max(1, min(_LARGEST_BATCH, _PIXELS_IN_A_BATCH[device] // patch_px**2))
