"""Each ratio as a line of the report."""

from slidescout_contracts import Figure

from .ratio import CUT_OFF, Ratio

INTERVAL_NOTE = "The 95% interval covers sampling error only, not the model's mistakes."
MESKER_NOTE = "Clinical scoring after Mesker takes the most stroma-rich field, and reads higher."
LABELS = {"roi": "ROI", "sliding": "sliding box", "points": "annotated points"}


def fraction_figure(key: str, ratio: Ratio) -> Figure:
    column, label = f"{key}_stroma_fraction", f"Stroma fraction, {LABELS.get(key, key)}"
    lead = key == "hotspot"
    blurred = (
        f"{ratio.blurred_count:,} blurred patches are left out." if ratio.blurred_count else ""
    )
    if ratio.ci95 is None:
        method = f"{ratio.method} {blurred}".strip()
        return Figure(column, label, None, _why_none(key, ratio), method, lead=lead)
    low, high = ratio.ci95
    text = f"{ratio.stroma_fraction:.0%} ({low:.0%} to {high:.0%})"
    counts = (
        f"S/(T+S), from {ratio.tumour_count:,} tumour and {ratio.stroma_count:,} stroma patches."
    )
    notes = [ratio.method, counts, blurred, INTERVAL_NOTE, MESKER_NOTE if lead else ""]
    method = " ".join(filter(None, notes))
    return Figure(
        column, label, ratio.stroma_fraction, text, method, (low, high), lead=lead, cut_off=CUT_OFF
    )


def call_figure(hotspot: Ratio) -> Figure:
    text, method = hotspot.call or _why_none("hotspot", hotspot), "Stroma-high is above 50%."
    review = _why_unsure(hotspot)
    return Figure(
        "hotspot_call", "Call, hotspot", hotspot.call, text, method, lead=True, review=review
    )


def _why_none(key: str, ratio: Ratio) -> str:
    if ratio.blurred_count:
        return "no tumour in focus"
    return "no tumour at the points" if key == "points" else "no tumour"


def _why_unsure(ratio: Ratio) -> str:
    if ratio.ci95 is None:
        return "The hotspot is out of focus." if ratio.blurred_count else ""
    if ratio.ci95[0] <= CUT_OFF <= ratio.ci95[1]:
        return "The 95% interval spans the stroma-high cut-off of 50%."
    return (
        "Too few patches of tumour and stroma were counted."
        if ratio.call == "indeterminate"
        else ""
    )
