"""An evaluation in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from slidescout_contracts import Scalar

from .scoring import Evaluation

_NAMES_SHOWN = 5


def score_lines(evaluation: Evaluation) -> Iterator[str]:
    for metric, scores in evaluation.scores.items():
        width = max(map(len, scores.numbers))
        yield metric
        yield from (f"  {key:{width}}  {shown(value)}" for key, value in scores.numbers.items())
        if scores.note:
            yield f"  {scores.note}"
    if evaluation.not_scored:
        reasons = (f"{metric} ({why})" for metric, why in evaluation.not_scored.items())
        yield f"Not scored: {', '.join(reasons)}."


def caveat_lines(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.trained_on:
        yield f"The scores are too good: the model was trained on {listed(evaluation.trained_on)}."
    if evaluation.failed:
        yield f"In no score, because they failed: {listed([*evaluation.failed])}."
    for metric, scores in evaluation.scores.items():
        by_reason = defaultdict(list)
        for slide, reason in scores.left_out.items():
            by_reason[reason].append(slide)
        for reason, slides in by_reason.items():
            yield f"Left out of {metric} ({reason}): {listed(slides)}."


def listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def shown(value: Scalar, none: str = "undefined") -> str:
    if value is None:
        return none
    return f"{value:.{4 if abs(value) < 10 else 1}f}" if isinstance(value, float) else str(value)
