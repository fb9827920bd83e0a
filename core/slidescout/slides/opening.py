"""Finds the reader that can open a file."""

from pathlib import Path

from slidescout_contracts import SlideError
from slidescout_contracts.reading import Reader, SlideFile

from ..registry import Registry


def readers(registry: Registry) -> list[Reader]:
    """The installed readers, in the order in which they are tried."""
    found: list[Reader] = [registry.create("reader", name) for name in registry.names("reader")]
    return sorted(found, key=lambda reader: -reader.priority)


def open_file(path: Path, registry: Registry) -> SlideFile:
    _check_readable(path)
    refusals = []
    for reader in readers(registry):
        try:
            if (file := reader.open(path)) is not None:
                return file
        except SlideError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    raise SlideError(
        f"{path}: not a slide in a format that can be read. "
        "Give a scanner's file, such as SVS, NDPI or MRXS, or a TIFF, PNG or JPEG."
    )


def _check_readable(path: Path) -> None:
    try:
        if not path.exists():
            raise SlideError(f"{path}: no such file. Check the path.")
        if not path.is_file():
            raise SlideError(f"{path}: not a file. Name the slide's own file.")
        with path.open("rb") as file:
            if not file.read(1):
                raise SlideError(f"{path}: the file is empty. Copy it again.")
    except OSError as error:
        raise SlideError(f"{path}: cannot be read ({error.strerror}). Check its access.") from error
