"""The sampler contract, checked."""

from collections.abc import Callable

import numpy as np

from .._observations import Observations
from .._plugin import Plugin
from .._sampling import Sampler
from ..hosting.blame import BreachError
from ..hosting.survey import Survey
from ._slides import CLASSES, LARGE, SMALL_SLIDES, SyntheticSlide
from ._trial import Settings, given, on_trial

_SEEDS = 8
_STANDARD_ERRORS = 4
_TOLERATED_BIAS = 0.1


def check_sampler(plugin: Plugin[Sampler], options: Settings = None) -> None:
    """It stops, keeps to the slide, follows its seed, and gives weights that are not biased."""
    with on_trial("sampler", plugin, options) as new:
        for slide in SMALL_SLIDES:
            with given(slide.name):
                _sample(new, slide, seed=0)
        with given(LARGE.name):
            runs = [_sample(new, LARGE, seed) for seed in range(_SEEDS)]
            if not any(map(len, runs)):
                raise BreachError("proposed nothing on a slide with tissue and a tumour")
            _require_same(runs[0], _sample(new, LARGE, seed=0))
            _require_fair_weights(runs)


def _sample(new: Callable[[], Sampler], slide: SyntheticSlide, seed: int) -> Observations:
    sampler = new()
    survey = slide.survey(sampler.needs)
    survey.follow(sampler, np.random.default_rng(seed))
    if sampler.covers_every_tile:
        _require_every_tile(survey)
    return survey.observations


def _require_every_tile(survey: Survey) -> None:
    scene = survey.scene
    tried = np.concatenate([survey.observations.xy, survey.unreadable])
    missed = scene.tiles.values & ~scene.tiles.holding(scene.centres(tried))
    if missed.any():
        raise BreachError(f"sets covers_every_tile, and left out {missed.sum():,} tiles")


def _require_same(first: Observations, again: Observations) -> None:
    if not (np.array_equal(first.xy, again.xy) and np.array_equal(first.weight, again.weight)):
        raise BreachError("chose otherwise with the same seed, so it draws on more than `rng`")


def _require_fair_weights(runs: list[Observations]) -> None:
    """Over many seeds, each class's weight must come to its true number of tiles."""
    totals = np.array([np.bincount(seen.calls, seen.weight, len(CLASSES)) for seen in runs])
    if not totals.any():
        return
    truth, mean = LARGE.tiles_by_class, totals.mean(axis=0)
    noise = _STANDARD_ERRORS * totals.std(axis=0, ddof=1) / np.sqrt(len(runs))
    for index in np.flatnonzero(np.abs(mean - truth) > noise + _TOLERATED_BIAS * truth):
        raise BreachError(
            f"gives biased weights: its {CLASSES[index]} patches stand for {mean[index]:,.0f} "
            f"tiles, and there are {truth[index]:,}"
        )
