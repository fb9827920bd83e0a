"""Keeps the patch model's own slides from the forest: it will never draw such heatmaps again."""

from collections.abc import Sequence
from pathlib import Path

from slidescout_contracts import DataError
from slidescout_contracts.fitting import FeatureSet

from ..engine.record import RECORD_FILE, Record
from ..evaluation.wording import listed
from ..training.lineage import trained_its_model


def require_unseen(tables: Sequence[Path], data: FeatureSet) -> None:
    """It can tell only for a table that lies in its run's folder, or in its slide's."""
    used = {*data.training.names, *(data.test.names if data.test else [])}
    for table in tables:
        folder = table if table.is_dir() else table.parent
        places = [folder, *(each for each in sorted(folder.iterdir()) if each.name in used)]
        records = (Record.read(place) for place in places if (place / RECORD_FILE).is_file())
        if seen := [each.slide.name for each in records if trained_its_model(each)]:
            raise DataError(
                f"{table}: the patch model was trained on {listed(seen)}, so the features are "
                "too good. Use other slides, or accept that with --reuse-training-slides."
            )
