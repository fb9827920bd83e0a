"""The `onnx` classifier."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from slidescout_contracts import GRAPH_FILES, ModelCard, ModelRequest, Patches, Runtime
from slidescout_contracts.sharing import BlockClassifier

from . import cuda, sessions
from .batches import BatchedClassifier
from .cuda_runner import CONCURRENCY, CudaRunner
from .devices import RealDevice, default_batch_size, load_on
from .failures import BatchError
from .gpu import Gpu
from .graph_files import digest, graph_files
from .options import OnnxOptions
from .precisions import RealPrecision, choose_precision
from .sessions import Run, Session
from .signature import check_signature, fixed_batch_size
from .tensorrt import tensorrt_provider

type Start = Callable[[Path, Runtime], tuple[Session, Run, Runtime]]


@dataclass
class OnnxClassifier(BatchedClassifier):
    """It is the contracts' `SharesOverlap` too."""

    start: Start = field(kw_only=True)

    def for_blocks(self) -> BlockClassifier:
        from .blocks import open_blocks  # onnx is slow to import.

        def start(graph: Path) -> Run:
            # Its own digest keeps its TensorRT engine apart from that for patches.
            return self.start(graph, replace(self.runtime, digest=digest([graph])))[1]

        return open_blocks(self.source, self.card, start)


@dataclass(frozen=True)
class OnnxLoader:
    options: OnnxOptions

    def load(self, request: ModelRequest) -> BatchedClassifier:
        def load(device: RealDevice, notes: tuple[str, ...]) -> BatchedClassifier:
            precision, more = choose_precision(request, device)
            return self.open(request.folder, request.card, precision, device, notes + more)

        return load_on(request.device, load)

    def open(
        self,
        folder: Path,
        card: ModelCard,
        precision: RealPrecision,
        device: RealDevice = "cpu",
        notes: tuple[str, ...] = (),
    ) -> BatchedClassifier:
        graph = folder / GRAPH_FILES[precision]
        batch_size = self.options.batch_size or default_batch_size(device, card.patch_px)
        runtime = Runtime(device, precision, digest(graph_files(graph)), batch_size, notes)
        start = self._on_gpu if device == "cuda" else self._on_cpu
        session, run, runtime = start(graph, runtime)
        check_signature(session, card, graph)
        if fixed := fixed_batch_size(session):
            runtime = replace(runtime, batch_size=fixed)
        forward = partial(_forward, run, graph)
        classifier = OnnxClassifier(card, runtime, graph, forward, bool(fixed), start=start)
        try:
            classifier.warm_up()
        except BatchError as error:
            if device == "cuda":
                self.open(folder, card, precision)  # A broken graph is not the GPU's fault.
                raise cuda.cuda_failure(error.__cause__) from error
            raise
        return classifier

    def _on_cpu(self, graph: Path, runtime: Runtime) -> tuple[Session, Run, Runtime]:
        session = sessions.cpu_session(graph, self.options.threads)
        return session, partial(sessions.run, session), runtime

    def _on_gpu(self, graph: Path, runtime: Runtime) -> tuple[Session, Run, Runtime]:
        cuda.load_libraries()
        gpu, providers = Gpu(), [cuda.cuda_provider(self.options.prefer_nhwc)]
        if self.options.tensorrt:
            providers.insert(0, tensorrt_provider(runtime, gpu.name))
        session = cuda.cuda_session(graph, providers)
        notes = runtime.notes + cuda.notes_on_cpu_work(session)
        runtime = replace(runtime, notes=notes, concurrency=CONCURRENCY)
        return session, CudaRunner(session, gpu), runtime


def _forward(run: Run, graph: Path, batch: Patches) -> NDArray[Any]:
    try:
        return run(batch)
    except Exception as error:
        raise BatchError.of(graph, batch, error) from error
