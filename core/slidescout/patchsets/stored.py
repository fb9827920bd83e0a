"""Reads the patch sets that `extract` writes."""

import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import simplejpeg
from numpy.typing import NDArray
from pydantic import ValidationError

from slidescout_contracts import Corners, DataError, Patches
from slidescout_contracts.reading import Image
from slidescout_contracts.training import PatchSet

from .grouping import groups_of
from .layout import HEADER_FILE, INDEX_FILE, INDEX_ROW, PIXELS_FILE, Header, SlideRecord

_REMEDY = "Copy or extract the patch set again."


class StoredPatchSet:
    """Only the index is held in memory."""

    def __init__(self, folder: Path) -> None:
        self.header = _header(folder / HEADER_FILE)
        self._index = _index(folder / INDEX_FILE, self.header)
        self._pixels = folder / PIXELS_FILE
        # As floats, because a damaged offset must not wrap around.
        end = (self._index["offset"].astype(float) + self._index["length"]).max(initial=0)
        if not self._pixels.is_file() or self._pixels.stat().st_size < end:
            raise DataError(f"{self._pixels}: is missing or cut short. {_REMEDY}")
        self.name = folder.resolve().name
        self.classes = self.header.classes
        self.patch_px = self.header.patch_px
        self.mpp = self.header.mpp
        self.labels = self._index["label"].astype(np.intp)
        slides = self.header.slides
        self.slides = np.array([each.name for each in slides])[self._index["slide"]]
        self.groups = self.grouped(groups_of(slides))

    def grouped(self, groups: Mapping[SlideRecord, str]) -> NDArray[np.str_]:
        """Each patch's group, given each slide's."""
        return np.array([groups[each] for each in self.header.slides])[self._index["slide"]]

    @property
    def xy(self) -> Corners:
        return np.column_stack([self._index["x"], self._index["y"]])

    def read(self, indices: NDArray[np.intp]) -> Patches:
        patches = np.empty((len(indices), self.patch_px, self.patch_px, 3), np.uint8)
        # A handle for each call lets threads read at the same time.
        with self._pixels.open("rb", buffering=0) as file:
            for patch, index in zip(patches, indices, strict=True):
                row = self._index[index]
                file.seek(int(row["offset"]))
                stored = file.read(int(row["length"]))
                if zlib.crc32(stored) != row["crc32"]:
                    raise DataError(
                        f"{self._pixels}: patch {index}, from {self.slides[index]}, is corrupt. "
                        f"{_REMEDY}"
                    )
                try:
                    self._decode(stored, patch)
                except ValueError as error:
                    raise DataError(
                        f"{self._pixels}: does not hold the {self.patch_px} px "
                        f"{self.header.encoding} patches that {HEADER_FILE} states. {_REMEDY}"
                    ) from error
        return patches

    def _decode(self, stored: bytes, patch: Image) -> None:
        if self.header.encoding == "raw":
            patch[:] = np.frombuffer(stored, np.uint8).reshape(patch.shape)
        elif simplejpeg.decode_jpeg(stored, buffer=patch).shape != patch.shape:
            raise ValueError("the patch is too small")


def stored_slides(sets: Iterable[PatchSet]) -> list[SlideRecord]:
    """The slides behind those of the sets that `extract` wrote."""
    return [slide for it in sets if isinstance(it, StoredPatchSet) for slide in it.header.slides]


def _header(path: Path) -> Header:
    try:
        return Header.model_validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",) and first["type"] == "literal_error":
            raise DataError(
                f"{path}: format {first['input']} is newer than this release. Upgrade slidescout."
            ) from error
        where = ".".join(map(str, first["loc"])) or "header"
        raise DataError(f"{path}: {where}: {first['msg']}. {_REMEDY}") from error


def _index(path: Path, header: Header) -> NDArray[np.void]:
    try:
        index = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # numpy raises all kinds on a malformed header.
        raise DataError(f"{path}: cannot be read ({error}). {_REMEDY}") from error
    if (
        (index.dtype, index.ndim) != (INDEX_ROW, 1)
        or (index["slide"] >= len(header.slides)).any()
        or (index["label"] >= len(header.classes)).any()
    ):
        raise DataError(f"{path}: does not belong to this {HEADER_FILE}. {_REMEDY}")
    return np.array(index)
