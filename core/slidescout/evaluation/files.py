"""An evaluation as files: `scores.json`, a CSV for each table and a picture for each curve."""

import json
import re
from pathlib import Path

from slidescout_contracts import PluginError

from ..cohorts.own_files import replace_own
from ..outputs.spreadsheets import table_csv
from .charts import chart_png
from .scoring import Evaluation

SCORES_FILE = "scores.json"


def write_evaluation(evaluation: Evaluation, out: Path) -> None:
    files = {}
    for metric, scores in evaluation.scores.items():
        for key, table in scores.tables.items():
            files[_file_name(metric, key, "csv")] = table_csv(table).encode()
        for key, curve in scores.curves.items():
            files[_file_name(metric, key, "png")] = chart_png(f"{metric}: {key}", {"": curve})
    scored = evaluation.scores.items()
    sheet = {
        "format": 1,
        "slides": evaluation.slides,
        "scores": {metric: each.numbers for metric, each in scored},
        "notes": {metric: each.note for metric, each in scored if each.note},
        "left_out": {metric: each.left_out for metric, each in scored if each.left_out},
        "not_scored": evaluation.not_scored,
        "failed": evaluation.failed,
        "not_in_run": evaluation.not_in_run,
        "trained_on": evaluation.trained_on,
    }
    replace_own(out, files | {SCORES_FILE: json.dumps(sheet, indent=2).encode()})


def _file_name(metric: str, key: str, extension: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name := f"{metric}-{key}.{extension}"):
        raise PluginError(
            f"The metric '{metric}' named a file '{name}'. Report this to its author."
        )
    return name
