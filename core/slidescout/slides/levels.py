"""Works out a level's downsample from its size."""

import math

from slidescout_contracts.reading import Level

type Size = tuple[int, int]


def whole_downsample(size: Size, base: Size) -> int | None:
    """The whole number that gives this size from the base's, but for rounding."""
    whole = max(1, round(max(base) / max(size)))
    # Few pixels fit several numbers, of which a writer will have used a power of two.
    candidates = (1 << round(math.log2(whole)), whole)
    return next((each for each in candidates if _misfit(size, base, each) < 1), None)


def level_of(size: Size, base: Size) -> Level | None:
    """None for another picture than the base, such as a label, or for a padded one."""
    downsample = whole_downsample(size, base) or max(base) / max(size)
    return Level(*size, float(downsample)) if _misfit(size, base, downsample) < 2 else None


def _misfit(size: Size, base: Size, downsample: float) -> float:
    return max(abs(full / downsample - side) for side, full in zip(size, base, strict=True))
