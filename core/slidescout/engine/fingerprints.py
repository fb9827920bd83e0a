"""Digests of content that are cheap to take, and the same wherever the files lie."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from ..slides.dicom_series import series_files

SLIDE_READ_WHOLE = 16 << 20
OTHER_READ_WHOLE = 128 << 20

_END_BYTES, _BLOCK_BYTES, _BLOCKS = 256 << 10, 16 << 10, 32
_HAMAMATSU_PART = re.compile(r"^(?:Image|Map)File[^=\n]*=(.+)$", re.MULTILINE)


def slide_fingerprint(path: Path) -> str | None:
    """Of all the files that make up a slide. None if they cannot be read."""
    try:
        return _combined(_slide_parts(path), SLIDE_READ_WHOLE)
    except OSError:
        return None


def fingerprint(path: Path) -> str | None:
    """Of a file, or of all that a folder holds. None if it cannot be read."""
    try:
        return _combined(_files_of(path), OTHER_READ_WHOLE)
    except OSError:
        return None


def _slide_parts(path: Path) -> list[Path]:
    match path.suffix.lower() if path.is_file() else None:
        case ".mrxs":
            # By their endings, because results may be written into the same folder.
            inside = sorted(path.with_suffix("").glob("*"))
            return [path, *(each for each in inside if each.suffix.lower() in (".dat", ".ini"))]
        case ".vms" | ".vmu":
            names = _HAMAMATSU_PART.findall(path.read_text("utf-8", "replace"))
            return [path, *(path.parent / name.strip() for name in names)]
        case ".dcm":
            return series_files(path)
    return _files_of(path)


def _files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = sorted(each for each in path.rglob("*") if each.is_file())
    return [it for it in inside if not any(p.startswith(".") for p in it.relative_to(path).parts)]


def _combined(files: Iterable[Path], read_whole: int) -> str:
    return hashlib.sha256(b"".join(_digest(each, read_whole) for each in files)).hexdigest()


def _digest(path: Path, read_whole: int) -> bytes:
    """A large file is known by its size, its two ends, and blocks spread evenly between them."""
    if not path.is_file():
        raise FileNotFoundError(path)
    size = path.stat().st_size
    with path.open("rb") as file:
        if size <= read_whole:
            return hashlib.file_digest(file, "sha256").digest()
        digest = hashlib.sha256(str(size).encode())
        blocks = [(size * number // _BLOCKS, _BLOCK_BYTES) for number in range(1, _BLOCKS)]
        for start, length in ((0, _END_BYTES), *blocks, (size - _END_BYTES, _END_BYTES)):
            file.seek(start)
            digest.update(file.read(length))
        return digest.digest()
