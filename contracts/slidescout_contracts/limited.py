"""Reads a user's file, unless it is past a limit."""

from pathlib import Path

from ._errors import SlidescoutError


def read_bytes(path: Path, max_mb: int, error: type[SlidescoutError]) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(max_mb * 10**6 + 1)
    except OSError as cause:
        raise error(f"{path}: cannot be read ({cause.strerror}). Check the path.") from cause
    if len(content) > max_mb * 10**6:
        raise error(f"{path}: is over the limit of {max_mb} MB. Check that it is the right file.")
    return content


def read_text(path: Path, max_mb: int, error: type[SlidescoutError]) -> str:
    try:
        return read_bytes(path, max_mb, error).decode("utf-8-sig")
    except UnicodeError as cause:
        raise error(f"{path}: is not UTF-8 text. Save it again, as UTF-8.") from cause
