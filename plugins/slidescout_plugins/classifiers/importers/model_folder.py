"""The `folder` importer."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from slidescout_contracts import CARD_FILE, GRAPH_FILES, WEIGHTS_FILE, ModelCard
from slidescout_contracts.importing import ImportJob

from ..export.folders import finish, load_whole_graph, open_graph
from .calibration import samples_for
from .cards import imported_card
from .options import FolderOptions


@dataclass(frozen=True)
class FolderImporter:
    options: FolderOptions

    def recognises(self, source: Path) -> bool:
        return (source / CARD_FILE).is_file()

    def convert(self, job: ImportJob) -> None:
        before = ModelCard.read(job.source)
        card = imported_card(job.source, self.options, **before.model_dump())
        samples = samples_for(card, job.calibration)
        open_graph(job.source, card)
        # A check holds only for the roles that it was made with.
        keep_checks = job.calibration is None and card.roles == before.roles
        for name in GRAPH_FILES.values() if keep_checks else [GRAPH_FILES["fp32"]]:
            if (job.source / name).is_file():
                (job.out / name).write_bytes(
                    load_whole_graph(job.source / name).SerializeToString()
                )
        if (job.source / WEIGHTS_FILE).is_file():
            shutil.copyfile(job.source / WEIGHTS_FILE, job.out / WEIGHTS_FILE)
        if keep_checks:
            card.write(job.out)
        else:
            finish(job.out, card, *samples)
