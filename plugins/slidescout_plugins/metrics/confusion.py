"""The class of the patch over each labelled point."""

from collections.abc import Sequence
from dataclasses import dataclass

from slidescout_contracts import Case, Metric, Needs, Observations, Options, Plugin, Scores

from .counting import confusion_table, patches_over

NOTE = "A point is right when its label is the name of its patch's class, or a role of that class."


class ConfusionOptions(Options):
    """The confusion matrix of the classifier at labelled points."""


@dataclass
class ConfusionMetric(Metric):
    options: ConfusionOptions

    needs = Needs(annotations=True)

    def score(self, cases: Sequence[Case]) -> Scores:
        pairs: list[tuple[str, str]] = []
        classes: dict[str, None] = {}
        left_out, points, right = {}, 0, 0
        for case in cases:
            marked = case.annotations
            if marked is None or not len(marked.points):
                left_out[case.name] = "no labelled points"
                continue
            seen = case.observations
            rows = patches_over(marked.points, seen)
            calls = [seen.classes[index] for index in seen.calls[rows[rows >= 0]]]
            found = list(zip(marked.point_labels[rows >= 0].tolist(), calls, strict=True))
            if not found:
                left_out[case.name] = "no patch lies over a labelled point"
            pairs += found
            classes |= dict.fromkeys(seen.classes)
            points += len(rows)
            right += sum(_means(label, call, seen) for label, call in found)
        if not pairs:
            return Scores({}, left_out=left_out)

        numbers = {
            "accuracy": right / len(pairs),
            "points": len(pairs),
            "points_under_no_patch": points - len(pairs),
        }
        matrix = confusion_table(pairs, sorted({label for label, _ in pairs}), [*classes])
        return Scores(numbers, tables={"matrix": matrix}, left_out=left_out, note=NOTE)


def _means(label: str, call: str, seen: Observations) -> bool:
    return label.casefold() == call.casefold() or call in seen.roles.get(label, ())


PLUGIN = Plugin("confusion", ConfusionOptions, ConfusionMetric)
