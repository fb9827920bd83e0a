"""Each method's stroma fraction against the true one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from slidescout_contracts import (
    Case,
    Curve,
    Metric,
    Needs,
    Options,
    Plugin,
    Scalar,
    Scores,
    Table,
)

from ..aggregators.tsr.ratio import CUT_OFF
from .counting import confusion_table
from .true_ratios import true_fractions

TSR = "tsr"
SIDES = ("stroma-low", "stroma-high")
NOTE = (
    "Errors are of the stroma fraction S/(T+S). mean_error is truth minus estimate, so it is "
    "positive where stroma is underestimated. agreement is on being above 50%."
)


class TsrMetricOptions(Options):
    """RMSE, mean error and agreement on stroma-high, for every method of estimating the ratio."""


@dataclass(frozen=True)
class Estimates:
    """One method's values on the slides where it has one."""

    true: list[float]
    found: list[float]
    calls: list[str]

    def summary(self) -> dict[str, Any]:
        true, found = np.array(self.true), np.array(self.found)
        return {
            "slides": len(true),
            "mean_error": float(np.mean(true - found)),
            "rmse": float(np.sqrt(np.mean((true - found) ** 2))),
            "agreement": float(np.mean((true > CUT_OFF) == (found > CUT_OFF))),
        }

    def confusion(self) -> Table:
        pairs = zip(map(_side, self.true), self.calls, strict=True)
        return confusion_table(pairs, SIDES, [*SIDES, "indeterminate"])

    def scatter(self) -> Curve:
        labels = "True stroma fraction", "Estimated stroma fraction"
        return Curve(*labels, self.true, self.found, joined=False, diagonal=True)


@dataclass
class TsrMetric(Metric):
    options: TsrMetricOptions

    needs = Needs(results=(TSR,))

    def score(self, cases: Sequence[Case]) -> Scores:
        truths, left_out = true_fractions(cases)
        methods: dict[str, Estimates] = defaultdict(lambda: Estimates([], [], []))
        rows: list[list[Scalar]] = []
        for case in (case for case in cases if case.name in truths):
            ratios, truth = _ratios(case), truths[case.name]
            for method, ratio in ratios.items():
                rows.append([case.name, method, truth, found := ratio["stroma_fraction"]])
                if found is not None:
                    methods[method].true.append(truth)
                    methods[method].found.append(found)
                    methods[method].calls.append(ratio.get("call") or _side(found))
            if lacking := [key for key, each in ratios.items() if each["stroma_fraction"] is None]:
                left_out[case.name] = f"no estimate by {', '.join(lacking)}"
        if not methods:
            return Scores({}, left_out=left_out)

        summaries = {method: each.summary() for method, each in methods.items()}
        # As in the paper's Table 3: an unseen slide has no annotated points to measure at.
        unaided = [method for method in summaries if method != "points"]
        best = min(unaided, key=lambda method: summaries[method]["rmse"], default=None)
        lowest = summaries[best]["rmse"] if best else None
        numbers = {f"{m}_{key}": v for m, each in summaries.items() for key, v in each.items()}
        by_method = [[method, *each.values()] for method, each in summaries.items()]
        tables = {
            "methods": Table(["method", *next(iter(summaries.values()))], by_method),
            "slides": Table(["slide", "method", "true_stroma_fraction", "stroma_fraction"], rows),
            **{f"{method}-calls": each.confusion() for method, each in methods.items()},
        }
        return Scores(
            numbers | {"lowest_rmse": lowest, "lowest_rmse_method": best},
            {method: each.scatter() for method, each in methods.items()},
            tables,
            left_out,
            NOTE,
        )


def _ratios(case: Case) -> dict[str, Mapping[str, Any]]:
    stored = case.results[TSR].items()
    return {key: it for key, it in stored if isinstance(it, Mapping) and "stroma_fraction" in it}


def _side(fraction: float) -> str:
    return SIDES[fraction > CUT_OFF]


PLUGIN = Plugin(TSR, TsrMetricOptions, TsrMetric)
