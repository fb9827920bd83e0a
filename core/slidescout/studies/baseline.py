"""The lymph-node paper's downsampling baseline: one network that sees a whole slide, shrunk."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from slidescout_contracts import (
    TUMOUR,
    Classifier,
    DataError,
    Mpp,
    Patches,
    Pixels,
    SlideError,
    SlideGeometry,
)

from ..cohorts.own_files import replace_own
from ..cohorts.slide_folder import SlideFolder
from ..engine.fingerprints import slide_fingerprint
from ..engine.record import RECORD_FILE, Provenance, Record, slide_facts
from ..evaluation.cases import StoredCase
from ..extraction.cohort import Member
from ..extraction.report import Report
from ..models import PluginHost
from ..patchsets.layout import Header, SlideRecord
from ..patchsets.writing import LabelledPatches, new_patch_set
from ..slides.slide import open_slide
from .cohort import CLASSES
from .config import Settings
from .steps import Workshop
from .store import identities

RESULT = "downsampling"
_LIMIT = "It judges whole slides squeezed into one patch, and is of no use to `slidescout run`."


@dataclass(frozen=True)
class Downsampling:
    workshop: Workshop
    side_px: int
    train: Settings
    mpp: Mpp | None
    seed: int

    def tested(self) -> list[StoredCase]:
        shop, shrinking = self.workshop, {"shrunk_to": self.side_px, "mpp": self.mpp}
        slides = {"slides": identities(shop.split.training)}
        pictures = shop.store.made("patches", slides | shrinking, self._write_pictures)
        folder = shop.model(pictures, self.train | {"limits": [_LIMIT]}, self.seed)
        model = PluginHost(shop.registry, shop.device, "fp32").load_model(str(folder))
        provenance = Provenance(
            config={"model": str(folder), **shrinking},
            model_digest=model.runtime.digest,
            model_card=model.card,
            seed=self.seed,
            versions={},
            device=model.runtime.device,
            precision=model.runtime.precision,
        )
        run = shop.store.place("runs", {"model_digest": model.runtime.digest, **shrinking})
        cases = []
        for slide in shop.split.test:
            inputs = {"slide": slide_fingerprint(slide.path)}
            wanted, place = provenance.model_copy(update={"inputs": inputs}), run / slide.name
            record = SlideFolder(place).latest()
            if not record or record.status == "failed" or record.provenance.inputs != inputs:
                record = self._judged(slide, model, wanted)
                replace_own(place, {RECORD_FILE: record.model_dump_json(indent=2).encode()})
            cases.append(StoredCase(place, record, has_tumour=slide.has_tumour))
        return cases

    def shrunk(self, slide: Path) -> tuple[Patches, SlideGeometry]:
        """A batch of one. As in the paper, the slide's proportions are not kept."""
        with open_slide(slide, self.mpp, self.workshop.registry) as opened:
            overview, geometry = opened.overview(), opened.geometry
        picture = Image.fromarray(overview.values).resize(
            (self.side_px, self.side_px), Image.Resampling.BILINEAR
        )
        return np.array(picture)[None], geometry

    def _write_pictures(self, out: Path) -> list[str]:
        report, pictures = Report(), {}
        for slide in self.workshop.split.training:
            with report.surviving(slide.path):
                pictures[slide] = self.shrunk(slide.path)
        if not pictures:
            raise DataError(f"No training slide can be read. {report.failures[0]}")
        widths = [geometry.width * geometry.mpp for _, geometry in pictures.values()]
        header = Header(
            format=1,
            classes=list(CLASSES),
            patch_px=self.side_px,
            mpp=Mpp(float(np.median(widths)) / self.side_px),
            encoding="raw",
        )
        with new_patch_set(out, header) as writer:
            for slide, (picture, geometry) in pictures.items():
                side = Pixels(max(geometry.width, geometry.height))
                record = SlideRecord(
                    name=slide.name, patient=slide.patient, mpp=geometry.mpp, patch_side=side
                )
                corner, label = np.zeros((1, 2), np.int64), np.array([slide.has_tumour], np.intp)
                writer.add_slide(record, [LabelledPatches(corner, label, picture)])
        return report.failures

    def _judged(self, slide: Member, model: Classifier, provenance: Provenance) -> Record:
        start, facts = time.perf_counter(), slide_facts(slide.path)
        try:
            picture, facts.geometry = self.shrunk(slide.path)
        except SlideError as error:
            self.workshop.store.failures[str(error)] = None
            return Record(status="failed", error=str(error), slide=facts, provenance=provenance)
        probability = float(model.predict(picture)[0, model.card.classes.index(TUMOUR)])
        return Record(
            status="ok",
            slide=facts,
            patches=1,
            results={RESULT: {"probability": probability, "label": CLASSES[probability > 0.5]}},
            timings={"total": time.perf_counter() - start},
            provenance=provenance,
        )
