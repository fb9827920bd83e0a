"""Which slides a model has seen, so that their too good results can be told from others'.

A slide is known by its content. That survives renaming, and tells nothing of its patient.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from slidescout_contracts import CARD_FILE, WEIGHTS_FILE, ModelCard
from slidescout_contracts.training import PatchSet

from ..engine.fingerprints import slide_fingerprint
from ..engine.record import Record
from ..patchsets.grouping import groups_of
from ..patchsets.stored import stored_slides

SLIDE_DIGESTS = "slide_digests"
"""The key in a card's `training`."""

_LENGTH = 16


def slide_digest(slide: Path) -> str | None:
    found = slide_fingerprint(slide)
    return found and found[:_LENGTH]


def note_slides(model: Path, sets: Iterable[PatchSet], settings: Mapping[str, Any]) -> None:
    """Add to a new model's card the slides that it, or the model it started from, learnt from."""
    held_out = settings.get("held_out", [])
    digests = _inherited(settings.get("weights")) | {
        slide.digest
        for slide, group in groups_of(stored_slides(sets)).items()
        if slide.digest and group not in held_out
    }
    if digests and (model / CARD_FILE).exists():
        card = ModelCard.read(model)
        training = card.training | {SLIDE_DIGESTS: sorted(digests)}
        card.model_copy(update={"training": training}).write(model)


def _inherited(weights: Path | str | None) -> set[str]:
    if not weights or Path(weights).name != WEIGHTS_FILE:
        return set()
    folder = Path(weights).parent
    training: Any = ModelCard.read(folder).training if (folder / CARD_FILE).exists() else {}
    return set(training.get(SLIDE_DIGESTS, []))


def trained_its_model(record: Record) -> bool:
    """Whether a result's slide gave patches to the model that made it, or to one of its stages."""
    card = record.provenance.model_card.model_dump(include={"training", "stages"})
    cards = [card, *(stage["card"] for stage in card.get("stages", []))]
    digest = (record.provenance.inputs.get("slide") or "")[:_LENGTH]
    return any(digest in each["training"].get(SLIDE_DIGESTS, []) for each in cards)
