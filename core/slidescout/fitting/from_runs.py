"""Hands stored runs, beside their ground truth, to a trainer."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from slidescout_contracts import ConfigError, DataError

from ..evaluation.cases import read_run
from ..evaluation.settings import EvaluationSettings
from ..evaluation.truth import Truth
from ..training.trainers import ready_trainer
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
    options = {"trainer": DEFAULT_TRAINER, **settings}
    named = {key: options.pop(key) for key in TRUTH_SETTINGS if key in options}
    sources = validate(EvaluationSettings, named, "fit-tsr")
    if not (sources.ratios or sources.annotations):
        raise ConfigError("The true ratios are missing. Name them with --ratios or --annotations.")
    learn = ready_trainer(options, "cases", out, seed, tell)

    cases = []
    for case in (case for run in runs for case in read_run(run)):
        if case.record.status == "failed":
            tell(f"{case.name} is left out: it failed.")
        else:
            cases.append(case)
    # A slide that came twice could be both trained and validated on.
    if twice := [it for it, count in Counter(case.name for case in cases).items() if count > 1]:
        raise DataError(f"{twice[0]}: is in more than one of the runs. Give each slide once.")
    learn(Truth(sources).beside(cases))
