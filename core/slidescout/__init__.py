"""Whole-slide images to tumour heatmaps, outlines, verdicts and tumour-stroma ratios."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slidescout_contracts import SlidescoutError

    from .api import analyse, load_model
    from .engine.analysis import Analysis
    from .slides.slide import open_slide

__all__ = ["Analysis", "SlidescoutError", "analyse", "load_model", "open_slide"]

# Imported on first use, so that the command line starts without numpy.
_HOMES = {
    "Analysis": "slidescout.engine.analysis",
    "SlidescoutError": "slidescout_contracts",
    "analyse": "slidescout.api",
    "load_model": "slidescout.api",
    "open_slide": "slidescout.slides.slide",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'slidescout' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    """What a notebook offers on Tab."""
    return __all__
