"""The `tsr_network` trainer: from stored runs and their true ratios to the network's folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from slidescout_contracts import TUMOUR, Case, DataError, Microns, Options, Plugin
from slidescout_contracts.system import written_whole
from slidescout_contracts.training import TrainingJob

from ...classifiers.runtimes.extras import require_torch
from ...metrics.true_ratios import true_fractions
from .network import CARD_FILE, GAINS, GRAPH_FILE, NetworkCard, box_counts

if TYPE_CHECKING:
    from .network_fitting import Example

MIN_SLIDES = 5


class NetworkOptions(Options):
    """Trains the CNN that estimates the stroma fraction from each box's class counts."""

    box_um: Microns = Field(Microns(313), ge=50, le=5000)
    """The side of a box. Match the `attention` sampler's `grid_um`."""
    epochs: int = Field(40, ge=1, le=10_000)
    """Passes over the training slides."""
    learning_rate: float = Field(0.002, gt=0, le=1)
    """Adam's rate at the start. It falls along a cosine."""
    validation_share: float = Field(0.2, gt=0, le=0.5)
    """The share of the slides that is only scored."""


@dataclass(frozen=True)
class NetworkTrainer:
    options: NetworkOptions
    learns_from: str = "cases"

    def train(self, job: TrainingJob) -> None:
        require_torch("Training")
        from .network_fitting import new_network

        card = self._card(job.data)
        examples = _examples(job.data, card, job.tell)
        rng = np.random.default_rng(job.seed)
        shuffled = [examples[index] for index in rng.permutation(len(examples))]
        aside = max(1, round(self.options.validation_share * len(examples)))
        validation, training = shuffled[:aside], shuffled[aside:]

        job.tell(f"Training on {len(training)} slides, on the CPU, and validating on {aside}.")
        with new_network(card, job.seed) as network:
            untrained = network.rmse(validation)
            network.fit(training, self.options.epochs, self.options.learning_rate, rng)
            card.scores = {
                "training_slides": len(training),
                "training_rmse": network.rmse(training),
                "validation_slides": aside,
                "validation_rmse": network.rmse(validation),
                "validation_rmse_untrained": untrained,
            }
        with written_whole(job.out) as folder:
            folder.mkdir()
            network.save(folder / GRAPH_FILE)
            (folder / CARD_FILE).write_text(card.model_dump_json(indent=2) + "\n", "utf-8")
        job.tell(
            f"Validation RMSE of the stroma fraction: {card.scores['validation_rmse']:.3f}. "
            f"The plain ratio of the whole slide has {untrained:.3f}."
        )

    def _card(self, cases: Sequence[Case]) -> NetworkCard:
        _require_enough(len(cases))
        seen = cases[0].observations
        if missing := [role for role in GAINS if role not in seen.roles]:
            raise DataError(
                f"{cases[0].name}: its model lacks the role '{missing[0]}'. Run one that has it."
            )
        roles = {role: list(seen.roles[role]) for role in GAINS}
        return NetworkCard(
            format=1, classes=list(seen.classes), roles=roles, box_um=self.options.box_um
        )


def _examples(
    cases: Sequence[Case], card: NetworkCard, tell: Callable[[str], None]
) -> list[Example]:
    from .network_fitting import Example

    truths, left_out = true_fractions(cases)
    examples = []
    for case in (case for case in cases if case.name in truths):
        seen = case.observations
        if not card.suits(seen):
            raise DataError(
                f"{case.name}: was run with other classes or roles than {cases[0].name}. "
                "Run all slides with one model."
            )
        seen = seen[seen.weight > 0]
        if seen.called(TUMOUR).any():
            counts = box_counts(case.geometry, seen, card.classes, card.box_um)
            examples.append(Example(counts.values, truths[case.name]))
        else:
            left_out[case.name] = "no patch is called tumour"
    for name, why in left_out.items():
        tell(f"{name} is left out: {why}.")
    _require_enough(len(examples))
    return examples


def _require_enough(slides: int) -> None:
    if slides < MIN_SLIDES:
        raise DataError(
            f"The network needs at least {MIN_SLIDES} slides with tumour and a true ratio, "
            f"and has {slides}. Add slides, or their ratios."
        )


PLUGIN = Plugin("tsr_network", NetworkOptions, NetworkTrainer)
