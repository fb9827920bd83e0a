"""What several readers have to say."""

import math
from collections.abc import Iterable
from pathlib import Path

from slidescout_contracts import SlideError

# OpenSlide aborts the process if it cannot allocate a tile.
_LONGEST_TILE = 8192


def damaged(path: Path) -> SlideError:
    return SlideError(f"{path}: the file is truncated or damaged. Copy it again.")


def not_brightfield(path: Path, reason: str) -> SlideError:
    return SlideError(
        f"{path}: not a brightfield slide: {reason}. Give a colour scan, such as H&E."
    )


def require_manageable_tiles(path: Path, tiles: Iterable[tuple[int, int]]) -> None:
    if any(math.prod(tile) > _LONGEST_TILE**2 for tile in tiles):
        raise SlideError(
            f"{path}: it is stored in pieces of over {_LONGEST_TILE:,} x {_LONGEST_TILE:,} px. "
            "Save it with smaller tiles."
        )
