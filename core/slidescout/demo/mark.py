"""How a drawn slide says that it is one."""

from pathlib import Path

SYNTHETIC = "Synthetic"
"""The TIFF description of a drawn slide is this, or starts with it and a colon."""


def is_synthetic(path: Path) -> bool:
    import tifffile

    if path.suffix != ".tiff":
        return False
    try:
        with tifffile.TiffFile(path) as tiff:
            return tiff.pages.first.description.partition(":")[0] == SYNTHETIC
    except tifffile.TiffFileError:
        return False
