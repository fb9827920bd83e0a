"""Takes one cell from slides to results, through the functions behind the commands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from slidescout_contracts import DataError, Device
from slidescout_contracts.fitting import FEATURES

from ..cohorts.jobs import Crew
from ..cohorts.running import run_cohort
from ..config.layers import merge
from ..config.run import RunConfig
from ..engine.fingerprints import fingerprint
from ..engine.progress import Watcher
from ..evaluation.cases import StoredCase, read_run
from ..extraction.cohort import Member, gather_cohort
from ..extraction.extracting import extract
from ..extraction.settings import ExtractSettings
from ..fitting.running import fit
from ..models import model_folder
from ..registry import Registry
from ..training.running import train
from .cells import Cell
from .cohort import Split
from .config import Settings
from .store import Store, identities


@dataclass(frozen=True)
class Workshop:
    store: Store
    split: Split
    labels: Path
    """The split's table."""
    device: Device
    registry: Registry
    new_crew: Callable[[], Crew]
    watch: Watcher
    reuse_training_slides: bool

    def tested(self, cell: Cell) -> list[StoredCase]:
        """The test slides' results under a cell's settings."""
        config = cell.run
        if cell.extract is not None and cell.train is not None:
            model = self.model(self._patches(cell.extract), cell.train, cell.seed)
            config = config.model_copy(update={"model": str(model)})
        if cell.fit is not None:
            fitted = self._forest(self._run(config, self.split.forest), cell.fit, cell.seed)
            # What a trainer fits is used by the aggregator of the same name.
            aggregators = merge(config.aggregators, {cell.fit["trainer"]: {"path": str(fitted)}})
            config = config.model_copy(update={"aggregators": aggregators})
        return self._run(config, self.split.test)

    def model(self, patches: Path, settings: Settings, seed: int) -> Path:
        def make(out: Path) -> None:
            train([patches], out, settings, device=self.device, seed=seed, tell=self.store.tell)

        options = dict(settings)
        checked = self.registry.options("trainer", options.pop("trainer"), options)
        files = [fingerprint(value) for _, value in checked if isinstance(value, Path)]
        inputs = {"patches": patches.name, "train": settings, "files": files, "seed": seed}
        return self.store.made("models", inputs, make)

    def _patches(self, settings: ExtractSettings) -> Path:
        slides = [each.path for each in self.split.patches]

        def make(out: Path) -> list[str]:
            report = extract(slides, out, settings, self.registry, self.watch)
            counts = ", ".join(f"{count:,} {name}" for name, count in report.patches.items())
            for line in (f"Extracted {counts}.", *report.note_lines()):
                self.store.tell(line)
            return report.failures

        members = gather_cohort(slides, settings)
        inputs = {
            "extract": settings.model_dump(
                mode="json", exclude={"annotations", "labels", "device"}
            ),
            "slides": identities(members),
            "fully_annotated": [each.fully_annotated for each in members],
            "annotations": [
                fingerprint(it.annotation_file) for it in members if it.annotation_file
            ],
            "model": settings.model and fingerprint(model_folder(settings.model)),
        }
        return self.store.made("patches", inputs, make)

    def _forest(self, cases: Sequence[StoredCase], settings: Settings, seed: int) -> Path:
        tables = [it.folder / f"{FEATURES}.csv" for it in cases if it.record.status == "ok"]
        for case in cases:
            if case.record.status == "no_tissue":
                self.store.tell(f"{case.name} has no tissue, so the forest does not learn from it.")
        if not tables or not all(table.exists() for table in tables):
            raise DataError(
                f"{cases[0].folder.parent}: has no {FEATURES} to fit on. See that its slides did "
                "not fail, and that 'run' has a recipe that measures them."
            )

        def make(out: Path) -> None:
            fit(
                tables,
                out,
                settings,
                labels=self.labels,
                reuse_training_slides=self.reuse_training_slides,
                seed=seed,
                tell=self.store.tell,
            )

        inputs = {
            "slides": identities(self.split.forest),
            FEATURES: [fingerprint(table) for table in tables],
            "fit": settings,
            "seed": seed,
        }
        return self.store.made("forests", inputs, make)

    def _run(self, config: RunConfig, slides: Sequence[Member]) -> list[StoredCase]:
        """Within its folder, a run tells for itself which slides it has finished."""
        out = self.store.place("runs", config.model_dump(mode="json"))
        paths, crew = [each.path for each in slides], self.new_crew()
        outcomes = run_cohort(
            paths, config, out, overwrite=True, crew=crew, registry=self.registry, watch=self.watch
        )
        self.store.failures |= dict.fromkeys(each.error for each in outcomes if each.error)
        return [
            replace(read_run(out / outcome.name)[0], has_tumour=slide.has_tumour)
            for slide, outcome in zip(slides, outcomes, strict=True)
        ]
