"""Turns what onnxruntime and torch raise into one line."""

from pathlib import Path
from typing import Self

from slidescout_contracts import ModelError, Patches

# The words of CUDA and torch, of onnxruntime's arena, and of cuDNN and cuBLAS.
_OUT_OF_MEMORY = ("out of memory", "allocate memory", "alloc_failed", "allocation_failed")


class BatchError(ModelError):
    """The library itself failed on a batch."""

    @classmethod
    def of(cls, source: Path, batch: Patches, cause: Exception) -> Self:
        return cls(
            f"{source}: failed on a batch of {list(batch.shape)} ({gist(cause)}). "
            "Check the card's patch_px, or lower the classifier's batch_size."
        )

    @property
    def out_of_memory(self) -> bool:
        return is_out_of_memory(self.__cause__)


def is_out_of_memory(cause: object) -> bool:
    return any(sign in str(cause).lower() for sign in _OUT_OF_MEMORY)


def gist(error: object) -> str:
    """A library's long message as one short line. onnxruntime puts the cause last."""
    line = " ".join(str(error).split()).rstrip(".")
    return line if len(line) <= 240 else f"...{line[-240:]}"
