"""Spreads the grids into cells, and checks the settings of all before any work is done."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

from slidescout_contracts import ConfigError

from ..config.layers import merge
from ..config.run import RunConfig, load_config
from ..engine.method import Method
from ..evaluation.scoring import create_metrics
from ..evaluation.settings import EvaluationSettings
from ..extraction.settings import ExtractSettings
from ..fitting import running as fitting
from ..models import PluginHost
from ..registry import Registry
from ..training import running as training
from ..training.settings import gather_settings
from ..validation import suggest, validate
from .config import Settings, Steps, StudyConfig

MAX_CELLS = 1000
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Cell:
    name: str
    grid: str
    values: Mapping[str, Any]
    """What the grid sets, by dotted key."""
    seed: int
    extract: ExtractSettings | None
    train: Settings | None
    fit: Settings | None
    run: RunConfig
    """Where the study trains or fits a model, this does not name it yet."""
    evaluate: EvaluationSettings


def plan_cells(study: StudyConfig, registry: Registry) -> list[Cell]:
    grids = {name: axes for name, axes in study.grids.items() if axes is not None}
    if sum(math.prod(map(len, axes.values())) for axes in grids.values()) > MAX_CELLS:
        raise ConfigError(f"The grids have over {MAX_CELLS:,} cells. Vary fewer settings at once.")
    cells: dict[str, Cell] = {}
    for grid, axes in grids.items():
        for combination in product(*axes.values()):
            values = dict(zip(axes, combination, strict=True))
            name = re.sub(r"[^\w.]+", "-", " ".join(map(str, [grid, *combination])))[:_LONGEST_NAME]
            name += f"-{len(cells)}" if name.casefold() in cells else ""
            try:
                cells[name.casefold()] = _cell(name, grid, values, study, registry)
            except ConfigError as error:
                raise ConfigError(f"In the cell '{name}': {error}") from error
    return list(cells.values())


def trainer_settings(given: Settings, default_trainer: str, registry: Registry) -> Settings:
    """A trainer's name and all its options, over any `recipe` that they name."""
    settings = merge(gather_settings(given.get("recipe"), {}), given)
    settings.pop("recipe", None)
    name = str(settings.pop("trainer", default_trainer))
    return {"trainer": name, **registry.options("trainer", name, settings).model_dump(mode="json")}


def _cell(
    name: str, grid: str, values: Mapping[str, Any], study: StudyConfig, registry: Registry
) -> Cell:
    steps = _steps(study, values)
    truth = study.model_dump(include={"annotations", "annotation_groups", "labels"})
    truth = {key: value for key, value in truth.items() if value is not None}
    machine = {
        "seed": steps.seed,
        **study.model_dump(include={"mpp", "device"}, exclude_unset=True),
    }

    extract = train = fit = None
    if steps.extract is not None and steps.train is not None:
        extract = validate(ExtractSettings, merge(truth, machine, steps.extract), "extract")
        registry.options("sampler", extract.sampler.name, extract.sampler.options)
        train = trainer_settings(steps.train, training.DEFAULT_TRAINER, registry)
    if steps.fit is not None:
        fit = trainer_settings(steps.fit, fitting.DEFAULT_TRAINER, registry)
    run = _run_config(merge(machine, steps.run), steps, study, registry)
    evaluate = validate(EvaluationSettings, merge(truth, steps.evaluate), "evaluate")
    create_metrics(evaluate, registry)
    return Cell(name, grid, values, steps.seed, extract, train, fit, run, evaluate)


def _steps(study: StudyConfig, values: Mapping[str, Any]) -> Steps:
    base = study.model_dump(include=set(Steps.model_fields))
    present = [step for step, settings in base.items() if settings is not None]
    layers = []
    for key, value in values.items():
        if (step := key.split(".")[0]) not in present:
            raise ConfigError(f"'{key}' is in no step of this study. {suggest(step, present)}")
        layers.append(reduce(lambda inner, part: {part: inner}, reversed(key.split(".")), value))
    return validate(Steps, merge(base, *layers), "grids")


def _run_config(given: Settings, steps: Steps, study: StudyConfig, registry: Registry) -> RunConfig:
    if steps.train is not None:
        if "model" in given:
            raise ConfigError("'run.model' names a model, but the study trains one. Remove either.")
        given["model"] = "the trained model"
    if study.annotation_groups:
        given.setdefault("annotation_groups", study.annotation_groups)
    config = load_config(given.pop("recipe", None), given)
    Method(config, PluginHost(registry))
    registry.options("classifier", config.classifier.name, config.classifier.options)
    return config
