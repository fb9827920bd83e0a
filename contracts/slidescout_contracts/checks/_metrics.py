"""The metric contract, checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .._aggregating import Outline
from .._annotations import STROMA, TUMOUR, Annotations
from .._geometry import SlideGeometry
from .._observations import Observations
from .._plugin import Host, Plugin
from .._scoring import Metric, Scores
from ..hosting.blame import BreachError
from ..hosting.guards import checked_scores, require_a
from ._examining import Examiner
from ._slides import SMALL_SLIDES, SyntheticSlide
from ._trial import InstalledHost, Settings, given, on_trial


@dataclass(frozen=True, eq=False)
class _Case:
    name: str
    geometry: SlideGeometry
    results: Mapping[str, Mapping[str, Any]]
    observations: Observations
    drawn: Mapping[str, Sequence[Outline]]
    annotations: Annotations | None
    has_tumour: bool | None
    stroma_fraction: float | None

    def outlines(self, key: str) -> Sequence[Outline]:
        return self.drawn.get(key, [])


def check_metric(
    plugin: Plugin[Metric], options: Settings = None, host: Host | None = None
) -> None:
    """It gives finite, repeatable scores, and copes with cohorts that it cannot score."""
    with on_trial("metric", plugin, options) as new:
        metric = new()
        needs = replace(metric.needs, roles=(TUMOUR, STROMA, *metric.needs.roles))
        examiner = Examiner(needs, host or InstalledHost())
        cases = [_case(slide, examiner) for slide in SMALL_SLIDES]

        with given("slides with and without tumour, and all their truth"):
            scores = checked_scores(metric.score(cases))
            if not scores.numbers:
                raise BreachError("scored nothing, so its `needs` lacks something")
            if scores.numbers != metric.score(cases).numbers:
                raise BreachError("gave the same slides two scores")
            if strangers := set(scores.left_out) - {case.name for case in cases}:
                raise BreachError(f"left out '{min(strangers)}', which is not a slide's name")

        unlabelled = [replace(case, has_tumour=None, stroma_fraction=None) for case in cases]
        if not needs.annotations:
            unlabelled = [replace(case, annotations=None) for case in unlabelled]
        awkward = {
            "one slide": cases[:1],
            "only slides with no tumour": [case for case in cases if not case.has_tumour],
            "slides with no truth beyond its needs": unlabelled,
        }
        for description, cohort in awkward.items():
            with given(description):
                require_a(Scores, metric.score(cohort))


def _case(slide: SyntheticSlide, examiner: Examiner) -> _Case:
    found, has_tumour = examiner.examine(slide), slide.stroma_fraction is not None
    verdict = {"label": TUMOUR if has_tumour else "normal", "probability": 0.1 + 0.8 * has_tumour}
    return _Case(
        slide.name,
        found.scene.geometry,
        {"verdict": verdict, **{name: it.values for name, it in found.results.items()}},
        found.observations,
        {key: group for it in found.results.values() for key, group in it.outlines.items()},
        slide.annotations,
        has_tumour,
        slide.stroma_fraction,
    )
