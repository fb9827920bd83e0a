"""Runs the epochs: trains, validates, keeps the best and saves a checkpoint."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import torch

from slidescout_contracts import ConfigError
from slidescout_contracts.training import PatchSet, TrainingJob

from . import checkpoint
from .architectures import build_network, start_from
from .checkpoint import Progress
from .learner import Learner
from .options import CARD_ONLY, TrainingOptions
from .splitting import Split

PATCHES_IN_DIGEST = 16


def fit(
    job: TrainingJob, patches: PatchSet, split: Split, options: TrainingOptions, saved: Path
) -> tuple[Learner, Progress]:
    """Go on from the checkpoint `saved`, if there is one. `learner.average` is the kept epoch."""
    settings = options.model_dump(mode="json", exclude=CARD_ONLY)
    settings |= {"seed": job.seed, "data": _digest(patches, split)}
    progress = checkpoint.read_progress(saved, settings)
    learner = _new_learner(job, patches, split, options, resumed=bool(progress.history))
    kept = {}
    if progress.history:
        kept = checkpoint.restore(saved, learner)
        job.tell(f"Resuming after epoch {len(progress.history)}.")
    for epoch in range(len(progress.history) + 1, options.epochs + 1):
        scores = {"training": learner.train_epoch(epoch - 1, job.seed)}
        progress.history.append(scores)
        if epoch % options.validate_every == 0 or epoch == options.epochs:
            learner.settle_batch_norm()
            scores["validation"] = learner.score(split.validation)
            if options.keep == "last" or _latest_is_best(progress):
                progress.kept_epoch, kept = epoch, checkpoint.snapshot(learner.average.state_dict())
        checkpoint.save(saved, progress, learner, kept)
        summaries = (f"{part} {summary(each)}" for part, each in scores.items())
        seconds = scores["training"]["seconds"]
        job.tell(f"Epoch {epoch}/{options.epochs}, {seconds:.0f} s: {'; '.join(summaries)}")
    learner.average.load_state_dict(kept)
    return learner, progress


def summary(scores: dict[str, Any]) -> str:
    line = "loss {loss:.3f}, accuracy {accuracy:.1%}, mean recall {mean_recall:.1%}"
    return line.format_map(scores)


def _new_learner(
    job: TrainingJob, patches: PatchSet, split: Split, options: TrainingOptions, resumed: bool
) -> Learner:
    device = _device(job)
    torch.manual_seed(job.seed)
    classes = len(patches.classes)
    download = options.pretrained and not options.weights and not resumed
    network = build_network(job.host, options.arch, classes, patches.patch_px, download)
    if options.weights and not resumed:
        start_from(network, options.weights, classes)
    smallest = min(patches.patch_px, *(options.crop_px or [patches.patch_px]))
    try:
        with torch.no_grad():
            network.eval()(torch.zeros(1, 3, smallest, smallest))
    except (RuntimeError, AssertionError) as error:
        raise ConfigError(
            f"'{options.arch}' cannot take patches of {smallest} px. Resize them with "
            "--set patch_px=224, leave out 'crop_px', or choose another architecture."
        ) from error
    return Learner(network, patches, split.training, options, device)


def _device(job: TrainingJob) -> torch.device:
    if job.device != "cpu" and torch.cuda.is_available():
        torch.backends.cudnn.benchmark = True
        job.tell(f"Training on {torch.cuda.get_device_name()}.")
        return torch.device("cuda")
    if job.device == "cuda":
        raise ConfigError(
            "--device cuda: torch finds no usable GPU. Check nvidia-smi and that torch is a CUDA "
            "build, or use --device cpu."
        )
    job.tell("Training on the CPU" + ("." if job.device == "cpu" else ": torch finds no GPU."))
    return torch.device("cpu")


def _latest_is_best(progress: Progress) -> bool:
    def merit(epoch: dict[str, Any]) -> tuple[float, float]:
        return epoch["validation"]["mean_recall"], -epoch["validation"]["loss"]

    return merit(progress.history[-1]) >= merit(progress.history[progress.kept_epoch - 1])


def _digest(patches: PatchSet, split: Split) -> str:
    """Tells one data set from another without reading all of it."""
    spread = np.linspace(0, len(patches.labels) - 1, PATCHES_IN_DIGEST, dtype=np.intp)
    parts = [np.array(patches.classes), patches.labels, split.training, patches.read(spread)]
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()
