"""The learning curves and the confusion matrix of a model folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

CURVES = {"loss": "Loss", "accuracy": "Accuracy", "mean_recall": "Mean recall over the classes"}


def draw_curves(history: Sequence[dict[str, Any]], kept_epoch: int, path: Path) -> None:
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, 3), CURVES.items(), strict=True):
        for part, label in {"training": "training (augmented)", "validation": "validation"}.items():
            values = {n: each[part][key] for n, each in enumerate(history, 1) if part in each}
            axes.plot(list(values), list(values.values()), marker=".", label=label)
        axes.axvline(kept_epoch, color="grey", linestyle=":", label="kept")
        axes.set(title=title, xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.axes[0].legend()
    figure.savefig(path)


def draw_confusion(scores: dict[str, Any], classes: Sequence[str], title: str, path: Path) -> None:
    counts = np.array(scores["confusion"])
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    inches = min(20, 3 + 0.4 * len(classes))
    figure = Figure(figsize=(inches, inches), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts).tolist():
        ink = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=ink)
    axes.set_xticks(range(len(classes)), classes, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(classes)), classes, parse_math=False)
    axes.set(title=f"{title}: {scores['accuracy']:.1%} right", xlabel="predicted", ylabel="true")
    figure.savefig(path)
