"""Which slides a model has seen, so that their too good results can be told from others'.

A slide is known by its content. That survives renaming, and tells nothing of its patient.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from slidescout_contracts import CARD_FILE, ModelCard
from slidescout_contracts.training import PatchSet

from ..engine.fingerprints import slide_fingerprint
from ..engine.record import Record
from ..patchsets.stored import StoredPatchSet

SLIDE_DIGESTS = "slide_digests"
"""The key in a patch set's `provenance`, and in a card's `training`."""

_LENGTH = 16


def slide_digests(slides: Iterable[Path]) -> list[Any]:
    return sorted(found[:_LENGTH] for slide in slides if (found := slide_fingerprint(slide)))


def note_slides(model: Path, sets: Iterable[PatchSet]) -> None:
    """Add to a new model's card the slides behind those of its sets that `extract` wrote."""
    stored: list[Any] = [it.header.provenance for it in sets if isinstance(it, StoredPatchSet)]
    digests = sorted({digest for each in stored for digest in each.get(SLIDE_DIGESTS, [])})
    if digests and (model / CARD_FILE).exists():
        card = ModelCard.read(model)
        card.model_copy(update={"training": card.training | {SLIDE_DIGESTS: digests}}).write(model)


def trained_its_model(record: Record) -> bool:
    """Whether a result's slide gave patches to the model that made it, or to one of its stages."""
    card = record.provenance.model_card.model_dump(include={"training", "stages"})
    cards = [card, *(stage["card"] for stage in card.get("stages", []))]
    digest = (record.provenance.inputs.get("slide") or "")[:_LENGTH]
    return any(digest in each["training"].get(SLIDE_DIGESTS, []) for each in cards)
