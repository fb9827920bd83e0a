"""Writes a patch set, whole or not at all."""

import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import simplejpeg
from numpy.typing import NDArray

from slidescout_contracts import Corners, Patches
from slidescout_contracts.system import usable_cores, written_whole

from ..folders import require_unused
from .layout import HEADER_FILE, INDEX_FILE, INDEX_ROW, PIXELS_FILE, Encoding, Header, SlideRecord

JPEG_QUALITY = 95


@dataclass(frozen=True, eq=False)
class LabelledPatches:
    xy: Corners
    labels: NDArray[np.intp]
    """Places in the header's classes."""
    patches: Patches


class PatchSetWriter:
    def __init__(self, pixels: BinaryIO, header: Header, pool: Executor) -> None:
        self.header = header
        self._pixels = pixels
        self._encode = partial(_encode, header.encoding)
        self._pool, self._threads = pool, usable_cores()
        self.slides: list[SlideRecord] = []
        self.indexes = [np.empty(0, INDEX_ROW)]

    def add_slide(self, slide: SlideRecord, batches: Iterable[LabelledPatches]) -> None:
        """If the batches fail midway, the set holds nothing of this slide."""
        start = self._pixels.tell()
        try:
            self.indexes.append(np.fromiter(self._written(batches), INDEX_ROW))
        except Exception:
            self._pixels.truncate(self._pixels.seek(start))
            raise
        self.slides.append(slide)

    def _written(self, batches: Iterable[LabelledPatches]) -> Iterator[tuple[int, ...]]:
        """Write each patch, and give its row of the index."""
        for batch in batches:
            shares = np.array_split(batch.patches, self._threads)
            encoded = chain.from_iterable(self._pool.map(self._encode, shares))
            for label, (x, y), stored in zip(batch.labels, batch.xy, encoded, strict=True):
                offset = self._pixels.tell()
                self._pixels.write(stored)
                yield len(self.slides), label, x, y, offset, len(stored), zlib.crc32(stored)


@contextmanager
def new_patch_set(folder: Path, header: Header) -> Iterator[PatchSetWriter]:
    """The header's list of slides is filled with those that are added."""
    require_unused(folder)
    with written_whole(folder.resolve()) as unfinished, ThreadPoolExecutor(usable_cores()) as pool:
        unfinished.mkdir()
        with (unfinished / PIXELS_FILE).open("wb") as pixels:
            writer = PatchSetWriter(pixels, header, pool)
            yield writer
        np.save(unfinished / INDEX_FILE, np.concatenate(writer.indexes))
        header = header.model_copy(update={"slides": writer.slides})
        (unfinished / HEADER_FILE).write_text(header.model_dump_json(indent=2) + "\n", "utf-8")


def _encode(encoding: Encoding, patches: Patches) -> list[bytes]:
    if encoding == "raw":
        return [patch.tobytes() for patch in patches]
    # Stain is colour, so the chroma keeps its full resolution.
    return [
        simplejpeg.encode_jpeg(patch, JPEG_QUALITY, colorsubsampling="444")
        for patch in np.ascontiguousarray(patches)
    ]
