"""The results as Markdown."""

from collections.abc import Iterator, Mapping

from .bench import Bench
from .costs import cost_of_precision, cost_of_scouting
from .environments import REQUIREMENTS as PEERS
from .results import Agreement, Timing

type Timings = Mapping[str, Timing]


def runs_table(timings: Timings) -> Iterator[str]:
    yield "| run | settings | patches | seconds | patches/s | fixed s | peak MB | with our fp32 |"
    yield "|---" * 8 + "|"
    for run in timings.values():
        yield _row(
            run.label,
            run.settings,
            f"{run.patches:,}" + (f" of {run.tissue_patches:,}" if run.tissue_patches else ""),
            f"{run.seconds:.1f}",
            f"{run.rate:.1f}",
            f"{run.fixed_seconds:.1f}",
            f"{run.peak_bytes / 1e6:,.0f}",
            _agreement(run.agreement) if run.agreement else "",
        )


def comparison_table(bench: Bench, timings: Timings) -> Iterator[str]:
    """Against the faster peer. It needs every part."""
    patches = timings["default"].patches
    seconds = {part: _whole_slide_seconds(timings, part) for part in timings}
    faster = min(PEERS, key=seconds.__getitem__)
    peer = timings[faster]

    def speed(title: str, part: str, target: str, cost: str) -> str:
        times = (f"{seconds[each]:,.1f} s" for each in (*PEERS, part))
        return _row(title, *times, f"**{seconds[faster] / seconds[part]:.1f}x**", target, cost)

    def share(title: str, part: str) -> str:
        rate, bare = patches / seconds[part], timings[part].bare_rate
        ours = f"{rate:.0f} of {bare:.0f} patches/s"
        return _row(title, *[""] * len(PEERS), ours, f"**{rate / bare:.0%}**", "90%", "")

    names = [timings[each].label for each in PEERS]
    yield _row("", *names, "slidescout", f"against {peer.label}", "target", "what it costs")
    yield "|---" * (5 + len(PEERS)) + "|"
    cost = f"with WSInfer, on its pixels: {_agreement(timings['wsinfer'].on_wsinfers_pixels)}"
    yield speed("tile by tile, fp32", "fp32", "1.8x", cost)
    cost = f"with fp32: {_agreement(cost_of_precision(bench))}"
    yield speed("tile by tile, default precision", "default", "5x", cost)
    yield speed("slide to ROI and TSR with `scout`", "scout", "100x", cost_of_scouting(bench))
    peak = max(timings[part].peak_bytes for part in timings if part not in PEERS)
    peaks = (f"{size / 1e6:,.0f} MB" for size in (*(timings[p].peak_bytes for p in PEERS), peak))
    yield _row(
        "peak memory", *peaks, f"**{peak / peer.peak_bytes:.2f}**", "0.5, and under 1 GB", ""
    )
    yield share("share of the bare session's rate, fp32", "fp32")
    yield share("share of the bare session's rate, default precision", "default")
    yield f"\nThe slide is synthetic, with {patches:,} patches of tissue. Times are whole commands."
    if any(timings[part].patches < 0.9 * patches for part in (*PEERS, "fp32")):
        yield (
            "The peers and our fp32 ran on a part of the slide and are scaled: the "
            "fixed time, plus all the patches at the measured rate. `--whole` runs them whole."
        )
    yield "Memory is that of the whole process tree (PSS, and at least the main process's RSS)."


def _whole_slide_seconds(timings: Timings, part: str) -> float:
    """Every tool is charged for the same number of patches, whatever it takes for tissue."""
    run, whole = timings[part], timings["default"]
    if part == "scout":
        return run.seconds
    # A mask spares us tissue detection and most of the outputs, so those come from the whole run.
    masked = part == "fp32" and run.patches < whole.patches
    return (whole if masked else run).fixed_seconds + whole.patches / run.rate


def _agreement(found: Agreement) -> str:
    return (
        f"same class on {found.same_class:.1%} of {found.patches:,} patches, "
        f"probabilities {found.mean_difference:.2g} apart on average"
    )


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
