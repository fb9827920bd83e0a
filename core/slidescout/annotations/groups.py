"""What each group of annotations means."""

from collections.abc import Mapping

from slidescout_contracts import TUMOUR

from ..spelling import folded
from .marks import Mark

EXCLUDE = "exclude"
IGNORE = "ignore"
UNNAMED = "unnamed"
ALL_OTHERS = "*"

_TUMOUR_NAMES = ("_0", "_1", "tumor", "tumour", "metastases", "metastasis")
_EXCLUSION_NAMES = ("_2", "exclusion", "normal", "negative")
_USUAL = dict.fromkeys(_TUMOUR_NAMES, TUMOUR) | dict.fromkeys(_EXCLUSION_NAMES, EXCLUDE)


class Groups:
    """Gives a mark a label, `EXCLUDE` or `IGNORE`. Letter case and spacing do not matter."""

    def __init__(self, setting: Mapping[str, str]) -> None:
        self._chosen = {_folded(group): _label(meaning) for group, meaning in setting.items()}

    def of_outline(self, mark: Mark) -> str | None:
        """None if the group is unknown."""
        for name in map(_folded, group_names(mark)):
            if meaning := self._chosen.get(name) or _USUAL.get(name):
                return meaning
        return self._chosen.get(ALL_OTHERS)

    def of_points(self, mark: Mark) -> str | None:
        """Points cut nothing out, and any name that they have is a tissue class."""
        names = [*map(_folded, group_names(mark))]
        if chosen := next(filter(None, map(self._chosen.get, names)), None):
            return chosen
        return self._chosen.get(ALL_OTHERS) if names == [UNNAMED] else _label(names[0])


def group_names(mark: Mark) -> list[str]:
    return [name.strip() for name in mark.names if name.strip()] or [UNNAMED]


def _folded(name: str) -> str:
    return " ".join(folded(name).split())


def _label(name: str) -> str:
    return TUMOUR if _folded(name) in _TUMOUR_NAMES else _folded(name)
