"""The files that make up one ONNX graph, and their digest."""

import hashlib
import mmap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from slidescout_contracts import ModelError

# How protobuf writes the key that every tensor kept in another file has.
_LOCATION_KEY = b"\x08location"


def graph_files(graph: Path) -> list[Path]:
    """The graph and its external data, which has to lie in the graph's own folder."""
    if not graph.stat().st_size:
        raise ModelError(f"{graph}: the file is empty. Copy or export the model again.")
    with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find(_LOCATION_KEY) < 0:
            return [graph]
    locations = sorted(set(_locations(read_graph(graph))))
    return [graph, *(_beside(graph, location) for location in locations)]


def read_graph(graph: Path) -> Any:
    """The graph's `ModelProto`, without its external data."""
    import onnx

    try:
        return onnx.load(graph, format="protobuf", load_external_data=False)
    except Exception as error:
        raise ModelError(
            f"{graph}: is not an ONNX graph ({error}). Copy or export the model again."
        ) from error


def digest(files: Iterable[Path]) -> str:
    """The SHA-256 of the files, one after another."""
    sha256 = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: sha256)
    return sha256.hexdigest()


def messages_in(message: Any) -> Iterator[Any]:
    """A protobuf message, and all that are nested in it."""
    yield message
    for field in message.DESCRIPTOR.fields:
        if field.message_type is None:
            continue
        value = getattr(message, field.name)
        if not hasattr(value, "DESCRIPTOR"):
            for child in value:
                yield from messages_in(child)
        elif message.HasField(field.name):
            yield from messages_in(value)


def _locations(model: Any) -> Iterator[str]:
    for message in messages_in(model):
        for entry in getattr(message, "external_data", ()):
            if entry.key == "location":
                yield entry.value


def _beside(graph: Path, location: str) -> Path:
    path = graph.parent / location
    # A Hugging Face cache links the graph and its data into one other folder.
    homes = (graph.parent.resolve(), graph.resolve().parent)
    escapes = Path(location).is_absolute() or ".." in Path(location).parts
    if escapes or not any(path.resolve().is_relative_to(home) for home in homes):
        raise ModelError(
            f"{graph}: its external data '{location}' lies outside the model's folder. "
            "Save the graph again with its weights beside it."
        )
    if not path.is_file():
        raise ModelError(f"{graph}: its weights, {location}, are missing. Copy them beside it.")
    return path
