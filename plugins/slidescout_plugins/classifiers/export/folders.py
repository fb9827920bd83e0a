"""Completes a model folder around its fp32 graph."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np
import onnx

from slidescout_contracts import (
    CARD_FILE,
    GRAPH_FILES,
    WEIGHTS_FILE,
    Classifier,
    ModelCard,
    ModelError,
    Patches,
    PrecisionCheck,
    Probabilities,
)

from ..runtimes.failures import gist
from ..runtimes.graph_files import graph_files, read_graph
from ..runtimes.options import OnnxOptions
from ..runtimes.precisions import RealPrecision
from ..runtimes.with_onnx import OnnxLoader
from .comparing import compare, try_out
from .quiet import quietly
from .samples import Sample, at_most
from .to_fp16 import write_fp16
from .to_int8 import write_int8

CALIBRATION_PATCHES = 256
MAX_GRAPH_BYTES = 2_000_000_000
"""Protobuf's limit for one file, less room for the nodes."""

_VALIDATION_PATCHES = 5000
_SAME_PROBABILITY = 2e-3


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A place to write a model's files. They replace those in `folder` only if all goes well."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        yield Path(name)
        # With the card gone first and back last, a mix of two models never looks like one.
        (folder / CARD_FILE).unlink(missing_ok=True)
        for file in (*GRAPH_FILES.values(), WEIGHTS_FILE, CARD_FILE):
            if (Path(name) / file).exists():
                (Path(name) / file).replace(folder / file)
            else:
                (folder / file).unlink(missing_ok=True)


def load_whole_graph(path: Path) -> onnx.ModelProto:
    """The graph with any external data taken in."""
    if sum(file.stat().st_size for file in graph_files(path)) > MAX_GRAPH_BYTES:
        raise ModelError(f"{path}: its weights pass the 2 GB of an ONNX file. Use a smaller model.")
    model = read_graph(path)
    try:
        onnx.load_external_data_for_model(model, str(path.parent))
    except (ValueError, onnx.checker.ValidationError) as error:
        raise ModelError(
            f"{path}: its weights cannot be read ({gist(error)}). Put real copies beside it."
        ) from error
    return model


def open_graph(folder: Path, card: ModelCard, precision: RealPrecision = "fp32") -> Classifier:
    return OnnxLoader(OnnxOptions()).open(folder, card, precision)


def check_parity(
    folder: Path, card: ModelCard, patches: Patches, expected: Probabilities, source: object
) -> None:
    difference = np.abs(open_graph(folder, card).predict(patches) - expected).max()
    if not difference <= _SAME_PROBABILITY:
        raise ModelError(
            f"{source}: the ONNX graph's probabilities differ from the network's by "
            f"{difference:.3g}. Look for layers that are random, or that mix a batch's patches."
        )


def finish(
    folder: Path, card: ModelCard, calibration: Sample | None, validation: Sample | None
) -> ModelCard:
    """Add the checked cheaper graphs, if there are patches to make them with, and the card."""
    card = card.model_copy(update={"checks": {}})
    if calibration and validation and len(calibration[1]) and len(validation[1]):
        card = _add_cheaper_graphs(
            folder,
            card,
            at_most(calibration, CALIBRATION_PATCHES),
            at_most(validation, _VALIDATION_PATCHES),
        )
    card.write(folder)
    return card


def _add_cheaper_graphs(
    folder: Path, card: ModelCard, calibration: Sample, validation: Sample
) -> ModelCard:
    patch_set, indices = validation
    truth = np.array([card.classes.index(name) for name in patch_set.classes])
    truth = truth[patch_set.labels[indices]]
    fp32 = try_out(open_graph(folder, card), validation)
    source = folder / GRAPH_FILES["fp32"]
    checks: dict[Literal["fp16", "int8"], PrecisionCheck] = {}
    limits = list(card.limits)
    for precision in ("fp16", "int8"):
        target = folder / GRAPH_FILES[precision]
        try:
            with quietly():
                if precision == "fp16":
                    write_fp16(source, target)
                else:
                    write_int8(source, target, calibration)
            trial = try_out(open_graph(folder, card, precision), validation)
        except OSError:
            raise
        except Exception as error:
            # An operator that will not convert must not cost the user a trained model.
            target.unlink(missing_ok=True)
            cause = gist(str(error).replace(f"{folder}/", ""))
            limits.append(f"There is no {precision} graph, because conversion failed: {cause}.")
        else:
            check = compare(card, truth, fp32.called, trial.called)
            # fp16 is for GPUs, so its time on this CPU says nothing.
            slower = precision == "int8" and trial.is_slower_than(fp32)
            checks[precision] = check.model_copy(update={"slower": slower})
    return card.model_copy(update={"checks": checks, "limits": limits})
