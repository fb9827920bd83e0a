"""Deals this machine's GPUs and cores out to workers."""

import ctypes
import os
import sys

VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"


def visible_gpus() -> list[str]:
    """Each as `CUDA_VISIBLE_DEVICES` names it. The first is the one that a process takes."""
    count = _gpu_count()
    named = os.environ.get(VISIBLE_GPUS)
    return [it.strip() for it in named.split(",")][:count] if named else [*map(str, range(count))]


def share_of_cores(number: int, workers: int) -> list[int]:
    """Threads follow the cores that a process may use. Empty if they cannot be dealt out."""
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    return cores[number::workers] if 1 < workers <= len(cores) else []


def _gpu_count() -> int:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int()
    driver.cuInit(0)
    driver.cuDeviceGetCount(ctypes.byref(count))
    return count.value
