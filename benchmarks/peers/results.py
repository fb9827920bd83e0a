"""What each part measures. It is kept, so that parts can be run apart."""

from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel

from slidescout_contracts import Probabilities


class Agreement(BaseModel):
    """Between two sets of probabilities for the same patches."""

    patches: int
    same_class: float
    mean_difference: float
    """Of each patch's largest difference in a probability."""

    @classmethod
    def of(cls, first: Probabilities, second: Probabilities) -> Self:
        return cls(
            patches=len(first),
            same_class=np.mean(first.argmax(axis=1) == second.argmax(axis=1)),
            mean_difference=np.abs(first - second).max(axis=1).mean(),
        )


class Timing(BaseModel):
    """One command, from its start to its exit."""

    label: str
    settings: str
    patches: int
    seconds: float
    rate: float
    """Patches a second while it was classifying."""
    peak_bytes: int
    tissue_patches: int | None = None
    """For a peer: how many its own tissue detection found."""
    agreement: Agreement | None = None
    """For a peer: with our fp32 on its patches."""
    on_wsinfers_pixels: Agreement | None = None
    """The same, with our model given the very pixels that WSInfer reads."""
    bare_rate: float | None = None
    """For us: that of onnxruntime alone on the same graph."""

    @property
    def fixed_seconds(self) -> float:
        return self.seconds - self.patches / self.rate


def save(timing: Timing, folder: Path) -> None:
    (folder / "timing.json").write_text(timing.model_dump_json(indent=1))


def load(folder: Path) -> Timing | None:
    path = folder / "timing.json"
    return Timing.model_validate_json(path.read_bytes()) if path.exists() else None
