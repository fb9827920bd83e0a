"""How well slides are told apart. A score that the slides cannot define is NaN."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 2000


def accuracy(truth: ArrayLike, calls: ArrayLike) -> float:
    return share(np.asarray(truth, bool) == np.asarray(calls, bool))


def recall(truth: ArrayLike, calls: ArrayLike) -> float:
    """The share of tumour slides that are called tumour."""
    return share(np.asarray(calls, bool)[np.asarray(truth, bool)])


def specificity(truth: ArrayLike, calls: ArrayLike) -> float:
    """The share of normal slides that are called normal."""
    return share(~np.asarray(calls, bool)[~np.asarray(truth, bool)])


def auc(truth: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a tumour slide outscores a normal one. A tie counts as half."""
    false_rate, true_rate = roc_curve(truth, scores)
    return float(np.trapezoid(true_rate, false_rate))


def roc_curve(
    truth: ArrayLike, scores: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The false and the true positive rate as the threshold falls past each score."""
    is_tumour, values = np.asarray(truth, bool), np.asarray(scores, float)
    thresholds = np.append(np.unique(values), np.inf)[::-1]
    if is_tumour.all() or not is_tumour.any():
        return np.full(2, np.nan), np.full(2, np.nan)
    normal, tumour = values[~is_tumour], values[is_tumour]
    return at_least(normal, thresholds) / len(normal), at_least(tumour, thresholds) / len(tumour)


def bootstrap_interval(
    statistic: Callable[[NDArray[Any], NDArray[Any]], float],
    truth: ArrayLike,
    values: ArrayLike,
    rng: np.random.Generator,
    resamples: int = RESAMPLES,
) -> tuple[float, float]:
    """A 95% percentile interval. Each class is resampled apart, so none is ever left empty."""
    is_tumour, given = np.asarray(truth, bool), np.asarray(values)
    classes = [np.flatnonzero(is_tumour), np.flatnonzero(~is_tumour)]
    draws = (
        np.concatenate([rng.choice(rows, len(rows)) for rows in classes]) for _ in range(resamples)
    )
    low, high = np.percentile([statistic(is_tumour[r], given[r]) for r in draws], [2.5, 97.5])
    return float(low), float(high)


def at_least(values: NDArray[np.float64], thresholds: NDArray[np.float64]) -> NDArray[np.intp]:
    """How many of `values` reach each threshold."""
    return len(values) - np.sort(values).searchsorted(thresholds)


def share(among: NDArray[np.bool_]) -> float:
    return float(among.mean()) if len(among) else math.nan
