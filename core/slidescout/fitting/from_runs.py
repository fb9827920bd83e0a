"""Hands stored runs, beside their ground truth, to a trainer."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from slidescout_contracts import ConfigError, DataError
from slidescout_contracts.training import Trainer, TrainingJob

from ..evaluation.cases import read_run
from ..evaluation.settings import EvaluationSettings
from ..evaluation.truth import Truth
from ..models import PluginHost
from ..registry import Registry
from ..validation import validate

DEFAULT_TRAINER = "tsr_network"
TRUTH_SETTINGS = ("ratios", "annotations", "annotation_groups")


def fit_to_runs(
    runs: Sequence[Path],
    out: Path,
    settings: Mapping[str, Any],
    seed: int = 0,
    tell: Callable[[str], None] = print,
) -> None:
    """`settings` name the truth, as for `evaluate`, and the `trainer`. The rest are its options."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ConfigError(f"{out}: already exists, and is never overwritten. Choose another --out.")
    options = dict(settings)
    named = {key: options.pop(key) for key in TRUTH_SETTINGS if key in options}
    sources = validate(EvaluationSettings, named, "fit-tsr")
    if not (sources.ratios or sources.annotations):
        raise ConfigError("The true ratios are missing. Name them with --ratios or --annotations.")
    name = str(options.pop("trainer", DEFAULT_TRAINER))
    host = PluginHost(Registry.installed(), "cpu")
    trainer: Trainer = host.create("trainer", name, options)
    if trainer.learns_from != "cases":
        raise ConfigError(
            f"The trainer '{name}' learns from {trainer.learns_from}, not runs. Choose another."
        )

    cases = []
    for case in (case for run in runs for case in read_run(run)):
        if case.record.status == "failed":
            tell(f"{case.name} is left out: it failed.")
        else:
            cases.append(case)
    # A slide that came twice could be both trained and validated on.
    if twice := [it for it, count in Counter(case.name for case in cases).items() if count > 1]:
        raise DataError(f"{twice[0]}: is in more than one of the runs. Give each slide once.")
    trainer.train(TrainingJob(Truth(sources).beside(cases), out.resolve(), "cpu", seed, host, tell))
