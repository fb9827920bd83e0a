"""One slide's results folder."""

import hashlib
import time
from os.path import lexists
from pathlib import Path

from slidescout_contracts import ConfigError, DataError

from ..engine.analysis import Analysis
from ..engine.record import RECORD_FILE, Record
from ..engine.replay import PREDICTIONS_FILE
from ..engine.sameness import differences, is_aggregating
from ..outputs.slide_files import slide_files
from .own_files import OwnFiles, not_ours

FAILURE_FILE = "failure.json"
EARLIER_FOLDER = "earlier"


class SlideFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.predictions = path / PREDICTIONS_FILE
        self._files = OwnFiles(path)

    def latest(self) -> Record | None:
        """How the last attempt at the slide ended."""
        return self._read(FAILURE_FILE) or self._read(RECORD_FILE)

    def finished(self, wanted: Record, overwrite: bool) -> Record | None:
        """The stored result, if it is all that `wanted` asks for.

        One that a run would have to replace unasked is refused.
        """
        earlier = self._result()
        if earlier is None:
            if lexists(self.path) and not self.path.is_dir():
                raise not_ours(self.path)
            self._files.require_free(RECORD_FILE)
            return None
        changed = self._changes(earlier, wanted, overwrite)
        complete = all((self.path / name).is_file() for name in earlier.files)
        return earlier if complete and not changed and not self._read(FAILURE_FILE) else None

    def refresh(self, finished: Record, wanted: Record) -> None:
        """Note a finished slide's new place, patient or label."""
        said = wanted.slide.model_dump(include={"path", "patient", "label"})
        facts = finished.slide.model_copy(update=said)
        if facts != finished.slide or self._files.has_leftovers():
            with self._files.held():
                record = finished.model_copy(update={"slide": facts})
                self._files.write({RECORD_FILE: _encoded(record)}, alone=False)

    def add(self, analysis: Analysis, overwrite: bool) -> Record:
        files = slide_files(analysis) | {PREDICTIONS_FILE: analysis.replay.saved()}
        tables = [item for result in analysis.details.values() for item in result.tables.items()]
        joined = [f"{key}.csv" for key, table in tables if table.cohort]
        record = analysis.record.model_copy(update={"files": [*files], "cohort_tables": joined})
        files[RECORD_FILE] = _encoded(record)
        with self._files.held():
            earlier = self._result()
            if earlier and not overwrite and self._changes(earlier, record, overwrite):
                self._files.require_free(*files)
                self._set_aside(earlier)
            self._files.write(files, alone=True)
        return record

    def add_failure(self, record: Record) -> None:
        """A failure goes beside a finished result, never over it."""
        with self._files.held():
            name = FAILURE_FILE if self._result() else RECORD_FILE
            self._files.write({name: _encoded(record)}, alone=name == RECORD_FILE)

    def _changes(self, earlier: Record, wanted: Record, overwrite: bool) -> list[str]:
        changed = differences(earlier.provenance, wanted.provenance)
        # A file that cannot be read is that slide's failure, and no reason to stop the rest.
        if overwrite or None in wanted.provenance.inputs.values():
            return changed
        if serious := [key for key in changed if not is_aggregating(key)]:
            raise ConfigError(
                f"{self.path}: holds results that differ in {', '.join(serious)}. "
                "Choose another --out, or pass --overwrite."
            )
        return changed

    def _set_aside(self, earlier: Record) -> None:
        """The name comes from the result alone, so a run that is killed here takes it up again."""
        names = [Path(name).name for name in earlier.files if name != PREDICTIONS_FILE]
        paths = [self.path / name for name in (*names, RECORD_FILE)]
        files = {path.name: path.read_bytes() for path in paths if path.is_file()}
        made = time.strftime("%Y%m%d-%H%M%S", time.gmtime(paths[-1].stat().st_mtime))
        digest = hashlib.sha256(files[RECORD_FILE]).hexdigest()[:6]
        kept = OwnFiles(self.path / EARLIER_FOLDER / f"{made}-{digest}")
        with kept.held():
            kept.write(files, alone=True)

    def _result(self) -> Record | None:
        record = self._read(RECORD_FILE)
        return record if record and record.status != "failed" else None

    def _read(self, name: str) -> Record | None:
        """None also for someone else's file, and for a copy of another slide's folder."""
        try:
            record = Record.read(self.path, name)
        except OSError, DataError:
            return None
        return record if record.slide.name == self.path.name else None


def _encoded(record: Record) -> bytes:
    return record.model_dump_json(indent=2).encode()
