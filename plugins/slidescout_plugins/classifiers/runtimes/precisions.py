"""Chooses among a model folder's graphs."""

from typing import Literal

from slidescout_contracts import GRAPH_FILES, ModelError, ModelRequest

from .devices import RealDevice

type RealPrecision = Literal["fp32", "fp16", "int8"]

_FASTEST: dict[RealDevice, Literal["fp16", "int8"]] = {"cpu": "int8", "cuda": "fp16"}


def choose_precision(
    request: ModelRequest, device: RealDevice
) -> tuple[RealPrecision, tuple[str, ...]]:
    """The graph to run, and what the user should know about that choice."""
    fastest, asked = _FASTEST[device], request.precision
    if asked == "auto":
        if not request.card.trusts(fastest) or request.card.checks[fastest].slower:
            return _present(request, "fp32"), ()
        if (request.folder / GRAPH_FILES[fastest]).is_file():
            return fastest, ()
        return _present(request, "fp32"), (f"{GRAPH_FILES[fastest]} is missing, so fp32 runs.",)
    notes = []
    if asked != "fp32" and not request.card.trusts(asked):
        notes.append(f"The card does not record that the {asked} graph agrees with fp32.")
    if asked not in ("fp32", fastest):
        notes.append(f"On {device}, {asked} is no faster than fp32.")
    return _present(request, asked), tuple(notes)


def _present(request: ModelRequest, precision: RealPrecision) -> RealPrecision:
    graph = request.folder / GRAPH_FILES[precision]
    if graph.is_file():
        return precision
    remedy = (
        "Make a model folder with `slidescout train` or `slidescout import-model`"
        if precision == "fp32"
        else "Use --precision auto, or add the graph with `slidescout import-model --calibrate`"
    )
    raise ModelError(f"{graph}: the model has no {precision} graph. {remedy}.")
