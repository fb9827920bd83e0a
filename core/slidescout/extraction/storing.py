"""Streams a slide's chosen patches into a patch set."""

from collections.abc import Iterator

import numpy as np

from slidescout_contracts import Mask

from ..engine.looking import require_mostly_readable
from ..engine.progress import Progress
from ..patchsets.layout import SlideRecord
from ..patchsets.writing import LabelledPatches, PatchSetWriter
from ..slides.slide import Slide
from ..training.lineage import slide_digest
from .cohort import Member
from .picks import Picks

_BATCH_PIXELS = 64 * 224 * 224


def store_picks(
    member: Member,
    slide: Slide,
    picks: Picks,
    writer: PatchSetWriter,
    max_unreadable: float,
    progress: Progress,
) -> Mask:
    """Store the picks that can be read, and say which those were."""
    size_px, mpp = writer.header.patch_px, writer.header.mpp
    labels = np.searchsorted(writer.header.classes, picks.labels)
    stored = np.zeros(len(labels), bool)

    def batches() -> Iterator[LabelledPatches]:
        for batch in slide.stream(picks.xy, size_px, mpp, max(1, _BATCH_PIXELS // size_px**2)):
            # A slice spares the copy that a mask would make of the pixels.
            good = slice(None) if batch.readable.all() else batch.readable
            rows = batch.rows[good]
            stored[rows] = True
            yield LabelledPatches(picks.xy[rows], labels[rows], batch.patches[good])
            progress.advance(len(batch.rows))
        require_mostly_readable(slide, int(stored.sum()), int((~stored).sum()), max_unreadable)

    record = SlideRecord(
        name=member.name,
        patient=member.patient,
        digest=slide_digest(member.path),
        mpp=slide.geometry.mpp,
        patch_side=slide.geometry.patch_side(size_px, mpp),
    )
    writer.add_slide(record, batches())
    return stored
