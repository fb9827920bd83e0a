"""An open slide, whatever its format: its scale, its patches and its overview."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from slidescout_contracts import (
    ConfigError,
    Corners,
    Mpp,
    Patches,
    Pixels,
    Raster,
    SlideError,
    SlideGeometry,
)
from slidescout_contracts.reading import Level, Plane, SlideFile

from ..registry import Registry
from .finding import find_slides
from .opening import open_file
from .overview import build_overview, looks_fluorescent
from .refusals import not_brightfield
from .resampling import planes_for
from .scale import choose_mpp
from .streaming import Batch, Flag, stream_plane

_WIDEST_READ = 16_384
_LONGEST_SIDE = 1_000_000


@dataclass(frozen=True)
class SlideInfo:
    """What may be shown of a slide. Free text and the label image can identify a patient."""

    width: Pixels
    height: Pixels
    mpp: Mpp | None
    mpp_source: str
    """Where the scale came from, or why there is none."""
    levels: tuple[Level, ...]
    reader: str
    """What decodes level 0."""


class Slide:
    def __init__(self, path: Path, file: SlideFile, mpp: float | None = None) -> None:
        self.path = path
        self._file = file
        self.overview_damage = 0.0
        """The share of the last overview that lay on corrupt tiles, and was redrawn or guessed."""
        base = file.levels[0]
        if max(base.width, base.height) > _LONGEST_SIDE:
            raise SlideError(
                f"{path}: at {base.width:,} x {base.height:,} px it is over the limit of "
                f"{_LONGEST_SIDE:,} px a side. Save a part of it."
            )
        self.info = SlideInfo(
            Pixels(base.width),
            Pixels(base.height),
            *choose_mpp(mpp, file.scales),
            tuple(file.levels),
            file.planes[0].reader,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    @property
    def geometry(self) -> SlideGeometry:
        info = self.info
        if info.mpp is None:
            raise SlideError(f"{self.path}: {info.mpp_source}. Give its µm per pixel with --mpp.")
        return SlideGeometry(info.width, info.height, info.mpp, self._file.bounds_origin)

    def reader_used(self, size_px: int, mpp: float) -> str:
        """What decodes patches of this size and scale."""
        return self._source(size_px, mpp)[0].reader

    def read_patches(self, xy: ArrayLike, size_px: int = 224, mpp: float = 0.5) -> Patches:
        """The patches with these top-left corners, in level-0 pixels, in the order asked."""
        corners = _as_corners(xy)
        with closing(self.stream(corners, size_px, mpp, batch_size=16)) as batches:
            patches = np.empty((len(corners), size_px, size_px, 3), np.uint8)
            for batch in batches:
                if not batch.readable.all():
                    x, y = corners[batch.rows[batch.readable.argmin()]]
                    raise SlideError(
                        f"{self.path}: the patch at ({x}, {y}) lies on a corrupt tile. "
                        "Copy or scan the slide again."
                    )
                patches[batch.rows] = batch.patches
        return patches

    def stream(
        self,
        xy: ArrayLike,
        size_px: int,
        mpp: float,
        batch_size: int,
        threads: int | None = None,
        flag: Flag | None = None,
    ) -> Generator[Batch]:
        """The same patches in file order, read ahead on threads. Only the last batch is short."""
        plane, side = self._source(size_px, mpp)
        return stream_plane(plane, _as_corners(xy), side, size_px, batch_size, threads, flag)

    def overview(self) -> Raster[np.uint8]:
        """The whole slide in RGB, at low resolution. A fluorescence slide is refused."""
        overview, self.overview_damage = build_overview(self._file, self.info.mpp)
        if looks_fluorescent(overview.values):
            raise not_brightfield(self.path, "it is dark all over, like a fluorescence scan")
        return overview

    def _source(self, size_px: int, mpp: float) -> tuple[Plane, Pixels]:
        if not (0 < size_px <= _WIDEST_READ and 0 < mpp < np.inf):
            raise ConfigError(
                f"There is no patch of {size_px} px at {mpp} µm/px. "
                f"Give 1 to {_WIDEST_READ} px and a positive scale."
            )
        side = self.geometry.patch_side(size_px, Mpp(mpp))
        plane = planes_for(self._file.planes, side / size_px)[0]
        if side / plane.level.downsample > _WIDEST_READ:
            raise SlideError(
                f"{self.path}: {size_px} px at {mpp} µm/px span over {_WIDEST_READ} px of its "
                "nearest level. Ask for smaller patches, or save the slide as a pyramid."
            )
        return plane, side


def open_slide(
    path: str | PathLike[str], mpp: float | None = None, registry: Registry | None = None
) -> Slide:
    """Open a slide's file, or a folder of one slide. `mpp` overrides the scale that it states."""
    path, registry = Path(path), registry or Registry.installed()
    if path.is_dir() and len(inside := find_slides([path], registry)) == 1:
        path = inside[0]
    file = open_file(path, registry)
    try:
        return Slide(path, file, mpp)
    except BaseException:
        file.close()
        raise


def _as_corners(xy: ArrayLike) -> Corners:
    corners = np.asarray(xy, np.float64)
    if corners.size and (corners.shape[1:] != (2,) or not (np.abs(corners) < 2**53).all()):
        raise ConfigError("xy must hold finite top-left corners, as [[x, y], ...].")
    return np.rint(corners).astype(np.int64).reshape(-1, 2)
