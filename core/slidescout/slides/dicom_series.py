"""Finds the files that make up one DICOM slide, without a DICOM library."""

import mmap
import re
from functools import lru_cache
from pathlib import Path

from .refusals import damaged

_HEADER_BYTES = 1 << 18
_ROWS_TAG = b"\x28\x00\x10\x00US"
_SERIES_UID = re.compile(rb"\x20\x00\x0e\x00UI.\x00([0-9.]+)", re.DOTALL)
_IMPLICIT_SYNTAX = b"1.2.840.10008.1.2\x00"
_PIXELS_TAG = b"\xe0\x7f\x10\x00O"
_OPEN_ENDED = b"\xff\xff\xff\xff"
_END_OF_FRAMES = b"\xfe\xff\xdd\xe0\x00\x00\x00\x00"


def series_of(path: Path) -> bytes | None:
    """The UID of the series that a file belongs to. None for any other kind of file."""
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
    except OSError:
        return None
    # Tags ascend: series that the file refers to come before its own, and its size comes after.
    found = _SERIES_UID.findall(header.partition(_ROWS_TAG)[0])
    return found[-1] if found else None


def series_files(path: Path) -> list[Path]:
    """The files of the same series in the same folder, with this one."""
    if (series := series_of(path)) is None:
        return [path]
    folder, pattern = path.parent, "*.[dD][cC][mM]" if path.suffix.lower() == ".dcm" else "*"
    names = _names_by_series(folder.absolute(), pattern, folder.stat().st_mtime_ns)
    return [folder / name for name in sorted({path.name, *names.get(series, ())})]


def require_whole_series(path: Path) -> None:
    """DICOM readers pass over a level that is cut off, or find out only at its last frames."""
    for each in series_files(path):
        with each.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if not (data[-8:] == _END_OF_FRAMES or _holds_all_its_pixels(data)):
                raise damaged(each)


def _holds_all_its_pixels(data: mmap.mmap) -> bool:
    def end_of_value(start: int) -> int:
        return start + int.from_bytes(data[start - 4 : start], "little")

    if (tag := data.find(_PIXELS_TAG)) < 0:
        return _IMPLICIT_SYNTAX in data[:1024]
    position = tag + 12
    if data[position - 4 : position] != _OPEN_ENDED:
        return end_of_value(position) <= len(data)
    while position < len(data) and data[position : position + 8] != _END_OF_FRAMES:
        position = end_of_value(position + 8)
    return position < len(data)


@lru_cache(maxsize=16)
def _names_by_series(folder: Path, pattern: str, modified: int) -> dict[bytes | None, list[str]]:
    """Remembered, because every slide of a folder asks."""
    names: dict[bytes | None, list[str]] = {}
    for each in filter(Path.is_file, folder.glob(pattern)):
        names.setdefault(series_of(each), []).append(each.name)
    return names
