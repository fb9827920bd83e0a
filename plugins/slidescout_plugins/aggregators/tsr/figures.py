"""Each ratio as a line of the report."""

from slidescout_contracts import Figure

from .ratio import Ratio

INTERVAL_NOTE = "The 95% interval covers sampling error only, not the model's mistakes."
MESKER_NOTE = "Clinical scoring after Mesker takes the most stroma-rich field, and reads higher."
LABELS = {"roi": "ROI", "sliding": "sliding box", "points": "annotated points"}


def fraction_figure(key: str, ratio: Ratio) -> Figure:
    column, label = f"{key}_stroma_fraction", f"Stroma fraction, {LABELS.get(key, key)}"
    if ratio.ci95 is None:
        text = "no tumour at the points" if key == "points" else "no tumour"
        return Figure(column, label, None, text, ratio.method)
    low, high = ratio.ci95
    text = f"{ratio.stroma_fraction:.0%} ({low:.0%} to {high:.0%})"
    counts = (
        f"S/(T+S), from {ratio.tumour_count:,} tumour and {ratio.stroma_count:,} stroma patches."
    )
    notes = [INTERVAL_NOTE, MESKER_NOTE] if key == "hotspot" else [INTERVAL_NOTE]
    method = " ".join([ratio.method, counts, *notes])
    return Figure(column, label, ratio.stroma_fraction, text, method, interval=(low, high))


def call_figure(hotspot: Ratio) -> Figure:
    call = hotspot.call
    return Figure("hotspot_call", "Call", call, call or "no tumour", "Stroma-high is above 50%.")
