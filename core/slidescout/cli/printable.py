"""A file's name may hold characters that a terminal would obey."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """One line, with a space for each control character."""
    return _CONTROLS.sub(" ", text)
