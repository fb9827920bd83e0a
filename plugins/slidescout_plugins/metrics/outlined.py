"""Which slides' tumour is fully known."""

from collections.abc import Sequence

from slidescout_contracts import Annotations, Case


def outlined(cases: Sequence[Case]) -> tuple[list[tuple[Case, Annotations]], dict[str, str]]:
    """The slides that have a tumour outline or are labelled normal, and why the rest are out."""
    known, left_out = [], {}
    for case in cases:
        marked = case.annotations or Annotations()
        if marked.tumour.is_empty and case.has_tumour is not False:
            left_out[case.name] = "no tumour outline, and not labelled normal"
        else:
            known.append((case, marked))
    return known, left_out
