"""The output folder. Nothing in it is replaced unasked, except by the same work done again."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from slidescout_contracts import ConfigError
from slidescout_contracts.system import written_whole

from ..engine.analysis import Analysis
from ..engine.pipeline import slide_facts
from ..engine.record import RECORD_FILE, Provenance, Record
from ..outputs.pages import index_html
from ..outputs.slide_files import slide_files
from ..outputs.spreadsheets import joined_csv, table_csv
from ..outputs.summary import summary_table
from ..slides.names import slide_name

SUMMARY_FILE = "summary.csv"
INDEX_FILE = "index.html"


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def reserve(self, slides: Sequence[Path], provenance: Provenance, overwrite: bool) -> None:
        """Refuse, before any work is done, a run that would lose something."""
        _require_distinct_names(slides)
        if self.path.exists() and not self.path.is_dir():
            raise ConfigError(f"{self.path}: is a file. Give --out a folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        earlier = {record.slide.name: record for record in self.records()}
        if overwrite:
            return
        for name in () if earlier else (SUMMARY_FILE, INDEX_FILE):
            if (self.path / name).exists():
                raise _in_the_way(self.path / name, "is there already, with no results beside it")
        for slide in slides:
            record = earlier.get(slide_name(slide))
            if record and record.status != "failed" and not _same_work(record, slide, provenance):
                cause = "holds results of another slide, model or settings"
                raise _in_the_way(self.path / record.slide.name, cause)

    def add(self, analysis: Analysis) -> Record:
        tables = [item for result in analysis.details.values() for item in result.tables.items()]
        joined = [f"{key}.csv" for key, table in tables if table.cohort]
        record = analysis.record.model_copy(update={"cohort_tables": joined})
        return self._write(record, slide_files(analysis))

    def add_failure(self, slide: Path, error: str, provenance: Provenance) -> Record:
        """Record a failure, unless that would wipe out a finished result."""
        record = Record(
            status="failed", error=error, slide=slide_facts(slide), provenance=provenance
        )
        earlier = self._record(record.slide.name)
        return record if earlier and earlier.status != "failed" else self._write(record, {})

    def records(self) -> list[Record]:
        return [Record.read(path.parent) for path in sorted(self.path.glob(f"*/{RECORD_FILE}"))]

    def summarise(self) -> None:
        """Write the table and the index of all slides in the folder, earlier runs' too."""
        records = self.records()
        parts = defaultdict(list)
        for record in records:
            for name in record.cohort_tables:
                parts[Path(name).name].append(self.path / record.slide.name / Path(name).name)
        for name, paths in parts.items():
            _save(self.path / name, joined_csv(paths).encode())
        _save(self.path / SUMMARY_FILE, table_csv(summary_table(records)).encode())
        _save(self.path / INDEX_FILE, index_html(records).encode())

    def _record(self, name: str) -> Record | None:
        folder = self.path / name
        return Record.read(folder) if (folder / RECORD_FILE).exists() else None

    def _write(self, record: Record, files: Mapping[str, bytes]) -> Record:
        """`result.json` goes first and comes back last, so it never vouches for a mix of runs."""
        folder, earlier = self.path / record.slide.name, self._record(record.slide.name)
        record = record.model_copy(update={"files": list(files)})
        content = record.model_dump_json(indent=2).encode()
        if earlier:
            for name in (RECORD_FILE, *(set(earlier.files) - set(files))):
                (folder / Path(name).name).unlink(missing_ok=True)
        for name, data in {**files, RECORD_FILE: content}.items():
            _save(folder / name, data)
        return record


def _save(path: Path, content: bytes) -> None:
    with written_whole(path) as partial:
        partial.write_bytes(content)


def _same_work(record: Record, slide: Path, provenance: Provenance) -> bool:
    return (
        record.slide.bytes == slide_facts(slide).bytes
        and record.provenance.config == provenance.config
        and record.provenance.model_digest == provenance.model_digest
    )


def _in_the_way(path: Path, cause: str) -> ConfigError:
    return ConfigError(f"{path}: {cause}. Choose another --out, or pass --overwrite.")


def _require_distinct_names(slides: Sequence[Path]) -> None:
    # Folded, because some file systems do not tell letter case apart.
    first_named: dict[str, Path] = {}
    for slide in slides:
        other = first_named.setdefault(slide_name(slide).casefold(), slide)
        if other != slide:
            raise ConfigError(
                f"{other} and {slide} would share one results folder. "
                "Rename one, or run them with different --out folders."
            )
