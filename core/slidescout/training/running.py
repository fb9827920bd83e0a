"""Opens the data, and runs the trainer that the settings name."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from slidescout_contracts import ConfigError, Device, Mpp
from slidescout_contracts.training import Trainer, TrainingJob

from ..models import PluginHost
from ..patchsets.joined import JoinedPatchSet
from ..patchsets.opening import open_patch_set
from ..registry import Registry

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
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ConfigError(f"{out}: already exists, and is never overwritten. Choose another --out.")
    if mpp is not None and not 0 < mpp < math.inf:
        raise ConfigError(f"--mpp is {mpp}. Give the images' scale in µm/px, such as 0.5.")
    options = dict(settings)
    name = str(options.pop("trainer", DEFAULT_TRAINER))
    host = PluginHost(Registry.installed(), device)
    trainer: Trainer = host.create("trainer", name, options)
    if trainer.learns_from != "patches":
        raise ConfigError(
            f"The trainer '{name}' learns from {trainer.learns_from}, not patches. Choose another."
        )
    sets = [open_patch_set(path, Mpp(mpp) if mpp else None) for path in data]
    patches = sets[0] if len(sets) == 1 else JoinedPatchSet(sets)
    trainer.train(TrainingJob(patches, out.resolve(), device, seed, host, tell))
