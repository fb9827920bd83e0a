"""Writes a patch set, whole or not at all."""

import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import simplejpeg
from numpy.typing import NDArray

from slidescout_contracts import ConfigError, Corners, Patches
from slidescout_contracts.system import usable_cores, written_whole

from .layout import HEADER_FILE, INDEX_FILE, INDEX_ROW, PIXELS_FILE, Encoding, Header

JPEG_QUALITY = 95


@dataclass(frozen=True, eq=False)
class LabelledPatches:
    """Patches of one slide. `slide` and `labels` are places in the header's lists."""

    slide: int
    xy: Corners
    labels: NDArray[np.intp]
    patches: Patches


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConfigError(f"{folder}: already exists, and is not empty. Name a new folder.")


def write_patch_set(folder: Path, header: Header, batches: Iterable[LabelledPatches]) -> None:
    require_unused(folder)
    with written_whole(folder.resolve()) as unfinished:
        unfinished.mkdir()
        rows = _write_pixels(unfinished / PIXELS_FILE, header.encoding, batches)
        np.save(unfinished / INDEX_FILE, np.fromiter(rows, INDEX_ROW))
        (unfinished / HEADER_FILE).write_text(header.model_dump_json(indent=2) + "\n", "utf-8")


def _write_pixels(
    path: Path, encoding: Encoding, batches: Iterable[LabelledPatches]
) -> Iterator[tuple[int, ...]]:
    """Write each patch, and give its row of the index."""
    with path.open("wb") as file, ThreadPoolExecutor(usable_cores()) as pool:
        for batch in batches:
            encoded = pool.map(partial(_encode, encoding), batch.patches)
            for label, (x, y), stored in zip(batch.labels, batch.xy, encoded, strict=True):
                yield batch.slide, label, x, y, file.tell(), len(stored), zlib.crc32(stored)
                file.write(stored)


def _encode(encoding: Encoding, patch: NDArray[np.uint8]) -> bytes:
    if encoding == "raw":
        return patch.tobytes()
    # Stain is colour, so the chroma keeps its full resolution.
    return simplejpeg.encode_jpeg(np.ascontiguousarray(patch), JPEG_QUALITY, colorsubsampling="444")
