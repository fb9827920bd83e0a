"""Sets a trainer up, so that a wrong call is refused before any data is read."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from slidescout_contracts import ConfigError, Device
from slidescout_contracts.training import Trainer, TrainingJob

from ..folders import require_unused
from ..models import PluginHost
from ..registry import Registry


def ready_trainer(
    settings: Mapping[str, Any],
    learns_from: str,
    out: Path,
    seed: int,
    tell: Callable[[str], None],
    device: Device = "cpu",
) -> Callable[[Any], None]:
    """What trains on data of that kind. `settings` name the `trainer`, and give its options."""
    require_unused(out)
    options = dict(settings)
    name = str(options.pop("trainer"))
    host = PluginHost(Registry.installed(), device)
    trainer: Trainer = host.create("trainer", name, options)
    if trainer.learns_from != learns_from:
        raise ConfigError(
            f"The trainer '{name}' learns from {trainer.learns_from}, not {learns_from}. "
            "Choose another."
        )
    return lambda data: trainer.train(TrainingJob(data, out.resolve(), device, seed, host, tell))
