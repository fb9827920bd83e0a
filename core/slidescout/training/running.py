"""Opens the data, and runs the trainer that the settings name."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from slidescout_contracts import ConfigError, Device, Mpp

from ..patchsets.joined import JoinedPatchSet
from ..patchsets.opening import open_patch_set
from .lineage import note_slides
from .trainers import ready_trainer

DEFAULT_TRAINER = "patches"


def train(
    data: Sequence[Path],
    out: Path,
    settings: Mapping[str, Any],
    *,
    mpp: float | None = None,
    device: Device = "auto",
    seed: int = 0,
    tell: Callable[[str], None] = print,
) -> None:
    """`settings` are the trainer's options, and `trainer` among them is its name."""
    if mpp is not None and not 0 < mpp < math.inf:
        raise ConfigError(f"--mpp is {mpp}. Give the images' scale in µm/px, such as 0.5.")
    settings = {"trainer": DEFAULT_TRAINER, **settings}
    learn = ready_trainer(settings, "patches", out, seed, tell, device)
    sets = [open_patch_set(path, Mpp(mpp) if mpp else None) for path in data]
    learn(sets[0] if len(sets) == 1 else JoinedPatchSet(sets))
    note_slides(out, sets, settings)
