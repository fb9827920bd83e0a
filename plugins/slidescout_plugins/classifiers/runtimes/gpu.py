"""Asks the NVIDIA driver about GPUs, without loading the large CUDA libraries."""

import ctypes
import sys
from pathlib import Path

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_DEVICE_FILES = Path("/dev")
_NO_DEVICE = 100


class UnusableGpuError(Exception):
    """A GPU is there but cannot run the model. The message gives the cause and the remedy."""


def driver_cuda_version() -> int | None:
    """The newest major version of CUDA that the driver runs, or None if there is no GPU."""
    try:
        driver = ctypes.CDLL(_DRIVER)
    except OSError as error:
        if any(_DEVICE_FILES.glob("nvidia[0-9]*")):
            raise UnusableGpuError(
                f"the NVIDIA driver's {_DRIVER} is missing. Install the driver, or start the "
                "container with --gpus all."
            ) from error
        return None
    status = driver.cuInit(0)
    if status == _NO_DEVICE or (status and not any(_DEVICE_FILES.glob("nvidia[0-9]*"))):
        return None
    if status:
        raise UnusableGpuError(
            f"the NVIDIA driver does not start (CUDA error {status}). Check nvidia-smi; "
            "after a driver update, reboot."
        )
    version = ctypes.c_int()
    driver.cuDriverGetVersion(ctypes.byref(version))
    return version.value // 1000
