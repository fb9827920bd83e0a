"""Finds things in pictures."""

import numpy as np


def centre_of(pixels, colour, tolerance=90):
    """The mean x and y of what has about that colour, from the picture's top-left corner."""
    found = np.argwhere((abs(pixels.astype(int) - colour) <= tolerance).all(axis=2))
    assert len(found)
    return found.mean(axis=0)[::-1] + 0.5
