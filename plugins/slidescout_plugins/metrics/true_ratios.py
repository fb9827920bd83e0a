"""Each slide's true stroma fraction."""

from collections.abc import Sequence

from slidescout_contracts import STROMA, TUMOUR, Case


def true_fractions(cases: Sequence[Case]) -> tuple[dict[str, float], dict[str, str]]:
    """From the table, or else from labelled points; and why the other slides have none."""
    counts = {case.name: (_points(case, TUMOUR), _points(case, STROMA)) for case in cases}
    # A label that no slide uses is spelt another way, and would make every fraction 0 or 1.
    both_in_use = all(map(any, zip(*counts.values(), strict=True)))
    truths, left_out = {}, {}
    for case in cases:
        tumour, stroma = counts[case.name]
        if case.stroma_fraction is not None:
            truths[case.name] = case.stroma_fraction
        elif not tumour + stroma:
            left_out[case.name] = "no true ratio, from labelled points or --ratios"
        elif not both_in_use:
            unused = STROMA if tumour else TUMOUR
            left_out[case.name] = f"no point is labelled {unused}: map one in annotation_groups"
        else:
            truths[case.name] = stroma / (tumour + stroma)
    return truths, left_out


def _points(case: Case, label: str) -> int:
    return int((case.annotations.point_labels == label).sum()) if case.annotations else 0
