"""Contracts for plugins that read slides and find tissue.

A reader only describes a file and decodes rectangles of it. The engine chooses the resolution,
orders the work, runs the threads, resamples, and fills in what lies off the slide.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ._geometry import Raster, SlideGeometry

type Image = NDArray[np.uint8]
"""`[H, W, 3]` RGB pixels."""


@dataclass(frozen=True)
class Level:
    """One resolution of a slide."""

    width: int
    height: int
    downsample: float
    """How many level-0 pixels one of its pixels spans."""


@dataclass(frozen=True)
class StatedScale:
    """The µm/px of level 0 according to a file. The engine judges whether to believe it."""

    x: float
    y: float
    source: str
    """Where the file says so, such as `TIFF resolution tags`. Never text from the file."""


class Plane(Protocol):
    """The pixels of one resolution: a stored level, or one that is cheap to decode from it."""

    @property
    def level(self) -> Level: ...

    @property
    def reader(self) -> str:
        """What decodes it, for the provenance."""

    @property
    def tile(self) -> tuple[int, int] | None:
        """A width and height, to be asked for whole tiles, each once. None takes any rectangle."""

    def read(self, x: int, y: int, width: int, height: int) -> Image:
        """A rectangle inside the plane, in its own pixels. Unscanned parts are white.

        Threads call this at the same time. A damaged part raises `SlideError`, and must leave
        the rest readable.
        """


class SlideFile(Protocol):
    """An open slide."""

    @property
    def levels(self) -> Sequence[Level]:
        """The stored levels, finest first."""

    @property
    def planes(self) -> Sequence[Plane]:
        """Every resolution that can be read, starting with level 0 and growing coarser."""

    @property
    def scales(self) -> Sequence[StatedScale]:
        """All that the file says of its scale, the most trustworthy first."""

    @property
    def bounds_origin(self) -> tuple[int, int]:
        """The corner of the scanned area, in level-0 pixels."""

    def close(self) -> None: ...


class Reader(Protocol):
    """Opens the slide formats that it knows."""

    priority: int = 0
    """Readers are tried from the highest down. The built-in ones have -10 or less."""
    suffixes: tuple[str, ...] = ()
    """Lower-case endings, with the dot, of further files to take as slides in a folder."""

    def open(self, path: Path) -> SlideFile | None:
        """None if the format is not this reader's; `SlideError` if it is, but cannot be read."""


class TissueMethod(Protocol):
    def detect(self, overview: Raster[np.uint8], geometry: SlideGeometry) -> Raster[np.bool_]:
        """Tell tissue from glass in an RGB overview of the whole slide.

        A method that finds ink too returns a `quality.TissueAndInk`.
        """
