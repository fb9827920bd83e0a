"""Names and numbers, as people and spreadsheets spell them."""

import math
import re
import unicodedata

_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'\s]\d{3})+(,\d*)?"),
}


def folded(name: str) -> str:
    """A name without its letter case, and with its accents as one character, as typed."""
    return unicodedata.normalize("NFC", name.casefold())


def number(text: str, decimal_mark: str) -> float | None:
    """None unless the text is a finite number with that decimal mark."""
    other_mark = "," if decimal_mark == "." else "."
    if _GROUPED[decimal_mark].fullmatch(text):
        text = re.sub(rf"[{other_mark}'\s]", "", text)
    if other_mark in text or "_" in text:
        return None
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
