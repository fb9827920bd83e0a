"""What several readers have to say."""

from pathlib import Path

from slidescout_contracts import SlideError


def damaged(path: Path) -> SlideError:
    return SlideError(f"{path}: the file is truncated or damaged. Copy it again.")


def not_brightfield(path: Path, reason: str) -> SlideError:
    return SlideError(
        f"{path}: not a brightfield slide: {reason}. Give a colour scan, such as H&E."
    )
