"""A study from start to end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from slidescout_contracts import SlidescoutError, Table

from ..cohorts.jobs import Crew
from ..cohorts.local import LocalWorkers
from ..cohorts.own_files import replace_own
from ..config.layers import merge
from ..engine.progress import Watcher, unwatched
from ..evaluation.cases import StoredCase
from ..evaluation.charts import chart_png
from ..evaluation.files import write_evaluation
from ..evaluation.scoring import evaluate
from ..evaluation.settings import EvaluationSettings
from ..evaluation.truth import Truth
from ..evaluation.wording import caveat_lines
from ..models import model_folder
from ..outputs.spreadsheets import table_csv
from ..registry import Registry
from ..training.running import DEFAULT_TRAINER
from ..validation import suggest
from .baseline import Downsampling
from .cells import plan_cells, trainer_settings
from .cohort import Split, split_cohort
from .config import BASELINE, StudyConfig
from .outcomes import (
    Outcome,
    Row,
    all_results,
    columns_named,
    curves,
    laid_out,
    require_known_columns,
    scored,
)
from .steps import Workshop
from .store import Store

SPLIT_FILE, RESULTS_FILE = "split.csv", "results.csv"


class Plan:
    """A study whose settings have all been checked. It has opened no slide."""

    def __init__(self, config: StudyConfig, registry: Registry | None = None) -> None:
        self.config, self.registry = config, registry or Registry.installed()
        self.cells = plan_cells(config, self.registry)
        require_known_columns(config, self.registry.names("metric"))
        if config.baseline:
            given = merge(config.train or {}, config.baseline.train)
            self.baseline_training = trainer_settings(given, DEFAULT_TRAINER, self.registry)

    def split(self) -> Split:
        """Find the slides, and see that the truth and the ready models are there too."""
        for cell in self.cells:
            Truth(cell.evaluate)
            if cell.train is None:
                model_folder(cell.run.model)
        return split_cohort(self.config, self.registry)


@dataclass
class Study:
    plan: Plan
    split: Split
    out: Path
    new_crew: Callable[[], Crew] = LocalWorkers
    tell: Callable[[str], None] = print
    watch: Watcher = unwatched
    outcomes: list[Outcome] = field(default_factory=list)

    def run(self) -> list[str]:
        """Do what an earlier call has not, and return the errors of any cells and slides."""
        config, out = self.plan.config, self.out
        self._write()
        store = Store(out.resolve(), self.tell)
        labels, registry = out / SPLIT_FILE, self.plan.registry
        shop = Workshop(
            store,
            self.split,
            labels,
            config.device,
            registry,
            self.new_crew,
            self.watch,
            config.reuse_training_slides,
        )
        for cell in self.plan.cells:
            identity = {"grid": cell.grid, "cell": cell.name, **cell.values}
            self._attempt(identity, partial(shop.tested, cell), cell.evaluate)
        if config.baseline:
            side, training = config.baseline.side_px, self.plan.baseline_training
            baseline = Downsampling(shop, side, training, config.mpp, config.seed)
            identity = {"grid": BASELINE, "cell": BASELINE}
            self._attempt(identity, baseline.tested, EvaluationSettings())
        self._write(plots=True)
        rows = [outcome.row for outcome in self.outcomes if "error" in outcome.row]
        if len(rows) < len(self.outcomes):
            self._tell_of_empty_columns()
        return [*store.failures, *(f"{row['cell']}: {row['error']}" for row in rows)]

    def tables(self) -> dict[str, Table]:
        layouts = self.plan.config.tables.items()
        tables = {name: laid_out(self.outcomes, layout) for name, layout in layouts}
        return {name: table for name, table in tables.items() if table.rows}

    def _attempt(
        self, identity: Row, test: Callable[[], Sequence[StoredCase]], settings: EvaluationSettings
    ) -> None:
        """One cell that cannot be made does not cost the others their turn."""
        count = len(self.plan.cells) + bool(self.plan.config.baseline)
        self.tell(f"Cell {len(self.outcomes) + 1}/{count}: {identity['cell']}")
        try:
            cases = test()
            evaluation = evaluate(cases, settings, self.plan.registry)
            write_evaluation(evaluation, self.out / "cells" / identity["cell"])
        except SlidescoutError as error:
            self.tell(f"Failed: {error}")
            self.outcomes.append(Outcome(identity | {"error": str(error)}))
        else:
            self.outcomes.append(scored(identity, cases, evaluation))
            for line in caveat_lines(evaluation):
                self.tell(line)
        self._write()

    def _write(self, plots: bool = False) -> None:
        files = {}
        for name, layout in self.plan.config.plots.items() if plots else ():
            if lines := curves(self.outcomes, layout):
                files[f"{name}.png"] = chart_png(name, lines)
        tables = {f"{name}.csv": table for name, table in self.tables().items()}
        tables |= {SPLIT_FILE: self.split.table(), RESULTS_FILE: all_results(self.outcomes)}
        replace_own(self.out, files | {name: table_csv(it).encode() for name, it in tables.items()})

    def _tell_of_empty_columns(self) -> None:
        given = all_results(self.outcomes).columns
        for name, column in columns_named(self.plan.config):
            if column not in given:
                self.tell(f"'{name}' names '{column}', which no cell has. {suggest(column, given)}")
