"""Reads the tables, and runs the trainer that the settings name."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from slidescout_contracts import ConfigError
from slidescout_contracts.fitting import FEATURES, SCORES_FILE
from slidescout_contracts.training import Trainer, TrainingJob

from ..annotations.slide_labels import read_slide_labels
from ..models import PluginHost
from ..registry import Registry
from .feature_set import read_feature_set

DEFAULT_TRAINER = "forest"


def fit(
    tables: Sequence[Path],
    out: Path,
    settings: Mapping[str, Any] | None = None,
    *,
    labels: Path | None = None,
    label_column: str | None = None,
    test: Sequence[Path] = (),
    seed: int = 0,
    tell: Callable[[str], None] = print,
) -> dict[str, Any]:
    """Fit a slide-level model into `out`, and return what its `scores.json` holds.

    A table is a CSV file or a run's folder. `settings` are the trainer's options, and `trainer`
    among them is its name.
    """
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ConfigError(f"{out}: already exists, and is never overwritten. Choose another --out.")
    options = dict(settings or {})
    name = str(options.pop("trainer", DEFAULT_TRAINER))
    host = PluginHost(Registry.installed(), "cpu")
    trainer: Trainer = host.create("trainer", name, options)
    if trainer.learns_from != FEATURES:
        raise ConfigError(
            f"The trainer '{name}' learns from {trainer.learns_from}, not features. Choose another."
        )
    listed = read_slide_labels(labels) if labels else {}
    data = read_feature_set(tables, test, listed, label_column, tell)
    trainer.train(TrainingJob(data, out.resolve(), "cpu", seed, host, tell))
    return json.loads((out / SCORES_FILE).read_text("utf-8"))
