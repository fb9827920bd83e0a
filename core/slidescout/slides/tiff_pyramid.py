"""Tells a TIFF's levels from its other images, such as the label."""

import math

import numpy as np

from slidescout_contracts.reading import Level

from .levels import level_of, whole_downsample
from .ome import OmeImage
from .tiff import TiffImage
from .tiff_tiles import can_decode

type Channels = list[TiffImage]
"""One image in colour, or one each for red, green and blue."""


def find_pyramid(base: Channels, images: list[TiffImage]) -> list[tuple[Level, Channels]]:
    """The levels that are sure to show the same as level 0, finest first."""
    size = base[0].size
    below = [list(each) for each in zip(*(image.reduced for image in base), strict=False)]
    beside = [
        [image]
        for image in images
        if image.page.is_tiled and (image.page.is_reduced or whole_downsample(image.size, size))
    ]
    pyramid = [(Level(*size, 1.0), base)]
    for channels in sorted(below or beside, key=lambda each: -math.prod(each[0].size)):
        image, level = channels[0], level_of(channels[0].size, size)
        if (
            level
            and level.downsample > pyramid[-1][0].downsample
            and len(channels) * image.page.samplesperpixel in (3, 4)
            and all((each.size, each.tile) == (image.size, image.tile) for each in channels)
            and all(map(can_decode, channels))
            and not _has_holes(image, level, base[0])
        ):
            pyramid.append((level, channels))
    return pyramid


def other_scenes(main: OmeImage, described: list[OmeImage]) -> int:
    """How many further regions were scanned at the same scale."""
    return sum(
        each is not main
        and each.scale is not None
        and each.scale == main.scale
        and whole_downsample(each.size, main.size) in (None, 1)
        for each in described
    )


def _has_holes(image: TiffImage, level: Level, base: TiffImage) -> bool:
    """Whether it lacks a tile where level 0 has one. Tissue there would pass for glass."""
    if image.lengths.all():
        return False
    centres = (np.argwhere(base.lengths[0]) + 0.5) * base.tile[::-1] / level.downsample
    last = np.array(image.lengths.shape[1:]) - 1
    rows, columns = np.minimum(centres // image.tile[::-1], last).astype(int).T
    return not image.lengths[:, rows, columns].all()
