"""Reads the tables, and runs the trainer that the settings name."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from slidescout_contracts.fitting import FEATURES, SCORES_FILE

from ..annotations.slide_labels import read_slide_labels
from ..training.trainers import ready_trainer
from .feature_set import read_feature_set
from .leaks import require_unseen

DEFAULT_TRAINER = "forest"


def fit(
    tables: Sequence[Path],
    out: Path,
    settings: Mapping[str, Any] | None = None,
    *,
    labels: Path | None = None,
    label_column: str | None = None,
    test: Sequence[Path] = (),
    reuse_training_slides: bool = False,
    seed: int = 0,
    tell: Callable[[str], None] = print,
) -> dict[str, Any]:
    """Fit a slide-level model into `out`, and return what its `scores.json` holds.

    A table is a CSV file or a run's folder. `settings` are the trainer's options, and `trainer`
    among them is its name.
    """
    settings = {"trainer": DEFAULT_TRAINER, **(settings or {})}
    learn = ready_trainer(settings, FEATURES, out, seed, tell)
    listed = read_slide_labels(labels) if labels else {}
    data = read_feature_set(tables, test, listed, label_column, tell)
    if data.settings and not reuse_training_slides:
        require_unseen([*tables, *test], data)
    learn(data)
    return json.loads((out / SCORES_FILE).read_text("utf-8"))
