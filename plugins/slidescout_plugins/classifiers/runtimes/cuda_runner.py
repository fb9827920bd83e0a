"""Runs batches on a CUDA session, copying the next while the last is computed."""

from queue import SimpleQueue
from threading import Lock
from typing import Any

from numpy.typing import NDArray

from slidescout_contracts import Patches

from .gpu import Gpu
from .ort import onnxruntime
from .sessions import Session

CONCURRENCY = 2


class CudaRunner:
    """Each of two threads fills an input buffer of its own; they take turns to compute."""

    def __init__(self, session: Session, gpu: Gpu) -> None:
        self._session, self._gpu = session, gpu
        self._computing = Lock()
        self._buffers: SimpleQueue[Any] = SimpleQueue()
        for _ in range(CONCURRENCY):
            self._buffers.put(None)

    def __call__(self, batch: Patches) -> NDArray[Any]:
        buffer = self._buffers.get()
        try:
            if buffer is None or tuple(buffer.shape()) != batch.shape:
                buffer = None  # Frees it first: the batch has shrunk for want of memory.
                allocate = onnxruntime.OrtValue.ortvalue_from_shape_and_type
                buffer = allocate(batch.shape, batch.dtype, "cuda")
            self._gpu.upload(batch, buffer.data_ptr())
            return self._compute(buffer)
        finally:
            self._buffers.put(buffer)

    def _compute(self, buffer: Any) -> NDArray[Any]:
        binding = self._session.io_binding()
        binding.bind_ortvalue_input(self._session.get_inputs()[0].name, buffer)
        binding.bind_output(self._session.get_outputs()[0].name)
        with self._computing:
            self._session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()[0]
