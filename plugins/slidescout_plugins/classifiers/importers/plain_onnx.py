"""The `onnx` importer. It needs no torch."""

from dataclasses import dataclass
from pathlib import Path

import onnx

from slidescout_contracts import GRAPH_FILES, ModelError
from slidescout_contracts.importing import ImportJob

from ..export.folders import check_parity, finish, load_whole_graph
from ..export.samples import probe_patches
from ..export.wrapping import wrap
from .bare_graph import BareGraph, as_probabilities
from .calibration import samples_for
from .cards import imported_card, required
from .options import PlainOnnxOptions

_ONLY_RESHAPE = {"Cast", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}


@dataclass(frozen=True)
class PlainOnnxImporter:
    options: PlainOnnxOptions

    def recognises(self, source: Path) -> bool:
        return source.is_file() and source.suffix.lower() == ".onnx"

    def convert(self, job: ImportJob) -> None:
        source, told = job.source, self.options
        model = load_whole_graph(source)
        bare = BareGraph(source)
        card = imported_card(
            source,
            told,
            classes=required(source, "classes", told.classes),
            mpp=required(source, "mpp", told.mpp),
            patch_px=required(source, "patch_px", bare.patch_px(told.patch_px)),
        )
        mean, std = required(source, "mean", told.mean), required(source, "std", told.std)
        card = card.model_copy(update={"architecture": {"mean": mean, "std": std}})
        calibration, validation = samples_for(card, job.calibration)
        patches = probe_patches(validation, card.patch_px)
        scores = bare.scores(patches, mean, std)
        output, expected = as_probabilities(scores, _last_operator(model.graph), source)
        if expected.shape[1] != len(card.classes):
            raise ModelError(
                f"{source}: gives {expected.shape[1]} classes, but {len(card.classes)} are named. "
                "Name every class, in the order of its outputs."
            )
        model = wrap(
            model,
            patch_px=card.patch_px,
            classes=len(card.classes),
            mean=mean,
            std=std,
            layout=bare.layout,
            output=output,
            binary=scores.shape[1] == 1,
        )
        onnx.save(model, job.out / GRAPH_FILES["fp32"])
        try:
            check_parity(job.out, card, patches, expected, source)
        except ModelError:
            # The batch size that it was exported with may be built into its reshapes.
            for declared in (*model.graph.input, *model.graph.output):
                declared.type.tensor_type.shape.dim[0].dim_value = bare.batch or 1
            onnx.save(model, job.out / GRAPH_FILES["fp32"])
            check_parity(job.out, card, patches, expected, source)
        del model, bare
        finish(job.out, card, calibration, validation)


def _last_operator(graph: onnx.GraphProto) -> str:
    makers = {name: node for node in graph.node for name in node.output}
    node = makers.get(graph.output[0].name)
    while node is not None and node.op_type in _ONLY_RESHAPE:
        node = makers.get(node.input[0])
    return "" if node is None else node.op_type
