"""The `onnx` classifier."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from slidescout_contracts import GRAPH_FILES, ModelCard, ModelError, ModelRequest, Patches, Runtime

from . import sessions
from .batches import BatchedClassifier
from .devices import RealDevice, default_batch_size, load_on
from .graph_files import digest, graph_files
from .options import OnnxOptions
from .precisions import RealPrecision, choose_precision
from .signature import check_signature, fixed_batch_size


class _RunError(ModelError):
    """onnxruntime itself failed on a batch."""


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
        files = graph_files(graph)
        if device == "cuda":
            session = sessions.cuda_session(graph, self.options.prefer_nhwc)
        else:
            session = sessions.cpu_session(graph, self.options.threads)
        check_signature(session, card, graph)
        fixed = fixed_batch_size(session)
        batch_size = fixed or self.options.batch_size or default_batch_size(device, card.patch_px)
        classifier = BatchedClassifier(
            card,
            Runtime(device, precision, digest(files), batch_size, notes),
            graph,
            partial(_forward, session, graph),
            one_shape=device == "cuda" or fixed is not None,
        )
        try:
            classifier.warm_up()
        except _RunError as error:
            if device == "cuda":
                raise sessions.cuda_failure(error.__cause__) from error
            raise
        return classifier


def _forward(session: sessions.Session, graph: Path, batch: Patches) -> NDArray[Any]:
    try:
        return sessions.run(session, batch)
    except Exception as error:
        raise _RunError(
            f"{graph}: failed on a batch of {list(batch.shape)} ({sessions.gist(error)}). "
            "Check the card's patch_px, or lower the classifier's batch_size."
        ) from error
