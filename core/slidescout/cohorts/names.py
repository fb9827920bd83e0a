"""Keeps two slides from being taken for one."""

from collections.abc import Sequence
from pathlib import Path

from slidescout_contracts import ConfigError

from ..slides.names import slide_name
from ..spelling import folded


def require_distinct_names(
    slides: Sequence[Path], names: Sequence[str] | None = None, remedy: str = "Rename one."
) -> None:
    """Results, annotations and labels all go by name. By default it is the file's."""
    first_named: dict[str, Path] = {}
    for slide, name in zip(slides, names or map(slide_name, slides), strict=True):
        # Some file systems tell neither letter case nor the two encodings of an accent apart.
        other = first_named.setdefault(folded(name), slide)
        if other != slide:
            raise ConfigError(f"{other} and {slide} would share the name '{name}'. {remedy}")
