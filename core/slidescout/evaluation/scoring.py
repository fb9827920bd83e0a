"""Runs the metrics that a run and its truth allow, and accounts for every slide."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from slidescout_contracts import ConfigError, DataError, Metric, Needs, Scalar, Scores
from slidescout_contracts.hosting.blame import blamed_on
from slidescout_contracts.hosting.guards import require_a

from ..registry import Registry
from ..training.lineage import trained_its_model
from .cases import StoredCase
from .settings import EvaluationSettings
from .truth import Truth


@dataclass(frozen=True)
class Evaluation:
    slides: int
    scores: Mapping[str, Scores]
    """By metric. Numbers that the slides cannot define are None."""
    not_scored: Mapping[str, str]
    """Why each other metric gave nothing."""
    failed: Mapping[str, str]
    """The error of each slide that has no results, and so is in no score."""
    not_in_run: Sequence[str]
    """Slides that have a truth but were not run."""
    trained_on: Sequence[str]
    """Slides that trained the patch model, and so flatter the scores."""


def evaluate(
    cases: Sequence[StoredCase], settings: EvaluationSettings, registry: Registry | None = None
) -> Evaluation:
    metrics = create_metrics(settings, registry or Registry.installed())
    failed = {it.name: it.record.error or "" for it in cases if it.record.status == "failed"}
    if len(failed) == len(cases):
        raise DataError(f"{cases[0].folder.parent}: every slide failed. Run them again.")
    truth = Truth(settings)
    finished = truth.beside([case for case in cases if case.name not in failed])

    results = {name: _score(name, metric, finished) for name, metric in metrics.items()}
    scores = {name: each for name, each in results.items() if each.numbers}
    not_scored = {name: _why_not(each) for name, each in results.items() if not each.numbers}
    if not scores or (settings.only and not_scored):
        reasons = "; ".join(f"{name}: {why}" for name, why in not_scored.items())
        raise DataError(
            f"{cases[0].folder.parent}: cannot be scored ({reasons}). "
            "Give --annotations, --labels or --ratios that name its slides."
        )
    unclaimed = truth.unclaimed([case.name for case in cases])
    trained_on = [case.name for case in finished if trained_its_model(case.record)]
    return Evaluation(len(cases), scores, not_scored, failed, unclaimed, trained_on)


def create_metrics(settings: EvaluationSettings, registry: Registry) -> dict[str, Metric]:
    names = settings.only or registry.names("metric")
    for name in set(settings.metrics) - set(names):
        registry.plugin("metric", name)
        raise ConfigError(f"The metric '{name}' has options, but is not asked for. Ask for it.")
    return {name: registry.create("metric", name, settings.metrics.get(name)) for name in names}


def _score(name: str, metric: Metric, cases: Sequence[StoredCase]) -> Scores:
    unfit = {case.name: why for case in cases if (why := _unmet(metric.needs, case))}
    fit = [case for case in cases if case.name not in unfit]
    with blamed_on(f"metric '{name}'"):
        scores = require_a(Scores, metric.score(fit)) if fit else Scores({})
    numbers = {key: _defined(value) for key, value in scores.numbers.items()}
    return replace(scores, numbers=numbers, left_out={**scores.left_out, **unfit})


def _unmet(needs: Needs, case: StoredCase) -> str | None:
    if missing := [name for name in needs.results if name not in case.results]:
        return f"no '{missing[0]}' results"
    if missing := [it for it in needs.roles if it not in case.record.provenance.model_card.roles]:
        return f"a model without the role '{missing[0]}'"
    if needs.every_tile and case.record.coverage.get("sampled_share", 0) < 1:
        return "not every tile was classified"
    if needs.annotations and case.annotations is None:
        return "no annotations"
    return None


def _why_not(scores: Scores) -> str:
    return ", or ".join(dict.fromkeys(scores.left_out.values())) or "no slide suits it"


def _defined(value: Scalar) -> Scalar:
    plain = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(plain, float) and not math.isfinite(plain) else plain
