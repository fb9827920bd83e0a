"""The `patches` trainer: from a patch set to a model folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slidescout_contracts import TUMOUR, ModelCard
from slidescout_contracts.system import written_whole
from slidescout_contracts.training import PatchSet, TrainingJob

from ..export.from_torch import export_model
from .architectures import normalisation
from .carding import draft_card
from .charts import draw_confusion, draw_curves
from .checkpoint import Progress
from .fitting import fit, summary
from .options import CARD_ONLY, TrainingOptions
from .resizing import ResizedPatchSet
from .splitting import split_patches

PRIVATE = {"weights", "validation", "held_out"}
"""Settings that name the user's files or patients, and stay off the card."""


@dataclass(frozen=True)
class PatchTrainer:
    options: TrainingOptions
    learns_from: str = "patches"

    def train(self, job: TrainingJob) -> None:
        options = self.options
        patches: PatchSet = job.data
        if options.patch_px and options.patch_px != patches.patch_px:
            patches = ResizedPatchSet(patches, options.patch_px)
        split = split_patches(patches, options, job.seed)
        card = draft_card(patches, split, options)
        job.tell(card.split)
        if TUMOUR not in card.roles:
            job.tell("No class plays the tumour role. To name one: --set roles.tumour=[CLASS]")

        saved = job.out.with_name(f"{job.out.name}.checkpoint.safetensors")
        learner, progress = fit(job, patches, split, options, saved)
        scores = {"validation": progress.history[progress.kept_epoch - 1]["validation"]}
        if len(split.held_out):
            scores["held_out"] = learner.score(split.held_out)

        job.tell(f"Exporting epoch {progress.kept_epoch}, and checking the graphs.")
        mean, std = normalisation(learner.average)
        settings = options.model_dump(mode="json", exclude=CARD_ONLY | PRIVATE)
        learnt = {
            "architecture": {"name": options.arch, "mean": mean, "std": std},
            "training": settings | {"seed": job.seed, "kept_epoch": progress.kept_epoch},
            "scores": scores,
        }
        with written_whole(job.out) as folder:
            card = export_model(
                learner.average.cpu().eval(),
                card.model_copy(update=learnt),
                folder,
                mean=mean,
                std=std,
                calibration=(patches, split.training),
                validation=(patches, split.validation),
                weights=options.save_weights,
            )
            _illustrate(folder, card, progress, scores)
        saved.unlink()
        for line in _closing_lines(card, scores):
            job.tell(line)


def _illustrate(folder: Path, card: ModelCard, progress: Progress, scores: dict[str, Any]) -> None:
    history = {"format": 1, "epochs": progress.history}
    (folder / "history.json").write_text(json.dumps(history), "utf-8")
    draw_curves(progress.history, progress.kept_epoch, folder / "curves.png")
    part = "held_out" if "held_out" in scores else "validation"
    draw_confusion(scores[part], card.classes, _spoken(part), folder / "confusion.png")


def _closing_lines(card: ModelCard, scores: dict[str, Any]) -> list[str]:
    lines = [f"{_spoken(part)}: {summary(each)}." for part, each in scores.items()]
    for precision, check in card.checks.items():
        verdict = "passed" if card.trusts(precision) else "failed, so `auto` will not use it"
        lines.append(f"{precision}: {check.agreement:.1%} agreement with fp32; {verdict}.")
    return [*lines, *card.limits]


def _spoken(part: str) -> str:
    return part.replace("_", " ").capitalize()
