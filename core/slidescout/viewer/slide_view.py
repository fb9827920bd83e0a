"""One slide and its result. Each part is loaded when it is first needed."""

import weakref
from collections.abc import Callable
from functools import cache
from threading import Lock

import numpy as np

from slidescout_contracts import Raster

from ..evaluation.cases import StoredCase
from ..outputs.colours import coloured
from ..outputs.overlays import Overlays
from ..slides.slide import open_slide
from .finding import SlideFinder
from .patches import Patches
from .tiles import TissueTiles


class SlideView:
    def __init__(self, case: StoredCase, finder: SlideFinder) -> None:
        self.record, self.geometry = case.record, case.geometry
        self.overlays = _once(lambda: Overlays.read(case.folder))
        self.patches = _once(lambda: Patches(case.observations))
        self.tissue = _once(lambda: _open_tissue(case, finder))
        self._colours: dict[str, Raster[np.uint8]] = {}

    def colours(self, key: str) -> Raster[np.uint8]:
        """A layer in solid RGBA. The page sets its opacity."""
        if key not in self._colours:
            layer = self.overlays().layers[key]
            self._colours[key] = layer.raster.with_values(coloured(layer))
        return self._colours[key]


def _open_tissue(case: StoredCase, finder: SlideFinder) -> TissueTiles:
    slide = open_slide(finder.find(case.record), case.geometry.mpp)
    tiles = TissueTiles(slide)
    # Requests may still be reading when this view is dropped for another.
    weakref.finalize(tiles, slide.close)
    return tiles


def _once[Part](load: Callable[[], Part]) -> Callable[[], Part]:
    """A screenful of tiles is asked for at once, and must share one loading."""
    lock, cached = Lock(), cache(load)

    def loaded() -> Part:
        with lock:
            return cached()

    return loaded
