"""Found lesions against drawn ones, by the rules of the CAMELYON16 challenge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from slidescout_contracts import Case, Curve, Metric, Needs, Options, Plugin, Scores, Table

from ..aggregators.lymph_node.lesions import LESIONS
from .classification import at_least
from .outlined import outlined

RATES = (0.25, 0.5, 1, 2, 4, 8)
NOTE = "score is the mean sensitivity at 0.25, 0.5, 1, 2, 4 and 8 false positives a slide."


class FrocOptions(Options):
    """CAMELYON16's FROC: the share of lesions found, against false positives a slide."""


@dataclass(frozen=True)
class Hits:
    true: NDArray[np.float64]
    """The confidence of each lesion's best hit, or 0. Isolated tumour cells are not among them."""
    false: NDArray[np.float64]
    """The confidence of each hit on no lesion."""


@dataclass
class FrocMetric(Metric):
    options: FrocOptions

    needs = Needs(results=(LESIONS,), annotations=True)

    def score(self, cases: Sequence[Case]) -> Scores:
        known, left_out = outlined(cases)
        slides = {case.name: _hits(case, marked.tumour) for case, marked in known}
        if not slides:
            return Scores({}, left_out=left_out)

        true = np.concatenate([hits.true for hits in slides.values()])
        false = np.concatenate([hits.false for hits in slides.values()])
        counts = {"slides": len(slides), "lesions": len(true), "false_positives": len(false)}
        rows = [
            (name, len(hits.true), int(np.count_nonzero(hits.true)), len(hits.false))
            for name, hits in slides.items()
        ]
        tables = {"slides": Table(["slide", "lesions", "found", "false_positives"], rows)}
        if not len(true):
            note = "No lesion is larger than isolated tumour cells, so there is no score."
            return Scores({"score": None, **counts}, {}, tables, left_out, note)

        thresholds = np.unique([*true[true > 0], *false[false > 0], np.inf])[::-1]
        rate = at_least(false, thresholds) / len(slides)
        sensitivity = at_least(true, thresholds) / len(true)
        at_rates = np.interp(RATES, rate, sensitivity)
        numbers = {"score": float(at_rates.mean())}
        numbers |= {f"at_{each:g}": float(it) for each, it in zip(RATES, at_rates, strict=True)}
        x = [*rate[rate < RATES[-1]], RATES[-1]]
        y = [*sensitivity[rate < RATES[-1]], at_rates[-1]]
        curve = Curve("False positives a slide", "Share of lesions found", x, y)
        return Scores(numbers | counts, {"curve": curve}, tables, left_out, NOTE)


def _hits(case: Case, tumour: shapely.Geometry) -> Hits:
    from .true_lesions import lesions_under  # It loads scipy.

    listed = [[it["x"], it["y"], it["confidence"]] for it in case.results[LESIONS][LESIONS]]
    found = np.array(listed, float).reshape(-1, 3)
    under, isolated = lesions_under(found[:, :2], tumour, case.geometry)
    best = np.zeros(len(isolated))
    np.maximum.at(best, under[under >= 0], found[under >= 0, 2])
    return Hits(best[~isolated], found[under < 0, 2])


PLUGIN = Plugin("froc", FrocOptions, FrocMetric)
