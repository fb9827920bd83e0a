"""Talks to the NVIDIA driver, without loading the large CUDA libraries."""

import ctypes
import sys
from pathlib import Path

from slidescout_contracts import Patches

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_DEVICE_FILES = Path("/dev")
_OUT_OF_MEMORY, _NO_DEVICE = 2, 100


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


class Gpu:
    """The first visible GPU. Its calls, unlike onnxruntime's copies, let the readers run on."""

    def __init__(self) -> None:
        self._driver = ctypes.CDLL(_DRIVER)
        self._device, self._context = ctypes.c_int(), ctypes.c_void_p()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", ctypes.byref(self._device), 0)
        self._call("cuDevicePrimaryCtxRetain", ctypes.byref(self._context), self._device)

    @property
    def name(self) -> str:
        name = ctypes.create_string_buffer(256)
        self._call("cuDeviceGetName", name, len(name), self._device)
        return name.value.decode()

    def upload(self, batch: Patches, address: int) -> None:
        """Copy a contiguous array, on a stream that does not wait for onnxruntime's."""
        source, size = ctypes.c_void_p(batch.ctypes.data), ctypes.c_size_t(batch.nbytes)
        self._call("cuCtxSetCurrent", self._context)
        self._call("cuMemcpyHtoD_v2", ctypes.c_void_p(address), source, size)
        # From pageable memory, the copy returns before its last bytes have arrived.
        self._call("cuStreamSynchronize", None)

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self._driver, function)(*arguments):
            cause = "out of memory" if status == _OUT_OF_MEMORY else f"CUDA error {status}"
            raise UnusableGpuError(
                f"the NVIDIA driver refuses {function} ({cause}). Check nvidia-smi for other jobs."
            )
