"""Draws Dice against patches."""

from pathlib import Path

from matplotlib.figure import Figure

COLOURS = {"scout": "#d55e00", "attention": "#0072b2", "random": "#888888", "grid": "#009e73"}


def plot(lines: dict[str, list[tuple[float, float]]], out: Path) -> None:
    figure = Figure(figsize=(5.6, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, points in lines.items():
        axes.plot(*zip(*points, strict=True), "o-", color=COLOURS[name], label=name, markersize=4)
    ticks = [500, 1000, 2000, 5000, 10_000, 33_000]
    axes.set(xscale="log", xlabel="Patches classified", ylabel="Mean ROI Dice (synthetic layouts)")
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(out, dpi=100)
