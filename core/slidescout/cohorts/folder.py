"""The output folder, which several runs may share."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from slidescout_contracts import ConfigError, Table

from ..engine.record import Record
from ..outputs.pages import index_html
from ..outputs.spreadsheets import joined_csv, table_csv
from ..outputs.summary import summary_table
from .own_files import OwnFiles
from .slide_folder import SlideFolder

SUMMARY_FILE = "summary.csv"
INDEX_FILE = "index.html"


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._files = OwnFiles(path)

    def slide(self, name: str) -> SlideFolder:
        return SlideFolder(self.path / name)

    def reserve(self) -> None:
        """Refuse, before any work is done, a folder that the run could not finish in."""
        if self.path.exists() and not self.path.is_dir():
            raise ConfigError(f"{self.path}: is a file. Give --out a folder.")
        with self._files.held():
            self._files.require_free(SUMMARY_FILE, INDEX_FILE)

    def summarise(self) -> None:
        """Write the table and the index of all slides in the folder, other runs' too.

        Runs take turns, so the last to end sees the slides of all.
        """
        with self._files.held():
            records = self._headlines()
            parts = defaultdict(list)
            for record in records:
                for name in (Path(each).name for each in record.cohort_tables):
                    if (part := self.path / record.slide.name / name).is_file():
                        parts[name].append(part)
            pages = {SUMMARY_FILE: table_csv(_summary(records)), INDEX_FILE: index_html(records)}
            texts = {name: joined_csv(paths) for name, paths in parts.items()} | pages
            self._files.write({name: text.encode() for name, text in texts.items()}, alone=True)

    def _headlines(self) -> list[Record]:
        """Each slide's record, without the bulky parts that a summary does not show."""
        records: list[Record] = []
        for path in sorted(self.path.iterdir()):
            if record := SlideFolder(path).latest():
                shared = (records[0] if records else record).provenance
                records.append(record.model_copy(update={"results": {}, "provenance": shared}))
        return records


def _summary(records: Sequence[Record]) -> Table:
    """With the manifest's columns after the slide's name. `label` is taken by a verdict."""
    table = summary_table(records)
    if not any(each.slide.patient or each.slide.label for each in records):
        return table
    rows = [
        [name, record.slide.patient, record.slide.label, *rest]
        for record, (name, *rest) in zip(records, table.rows, strict=True)
    ]
    return Table([table.columns[0], "patient", "given_label", *table.columns[1:]], rows)
