"""An optional contract for classifiers that can share work between overlapping patches."""

from typing import Protocol, runtime_checkable

from ._units import Corners, Probabilities
from .reading import Image


class BlockClassifier(Protocol):
    @property
    def block_px(self) -> int:
        """The side of every block, at the card's scale. It is larger than a patch."""

    def predict(self, block: Image, corners: Corners) -> Probabilities:
        """Classify the patches with these top-left x and y in the block. Each lies wholly in it."""


@runtime_checkable
class SharesOverlap(Protocol):
    """What a `Classifier` adds to serve the setting `share_overlap`."""

    def for_blocks(self) -> BlockClassifier:
        """Called once, before any slide is opened. `ModelError` if this model cannot share."""
