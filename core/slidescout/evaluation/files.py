"""An evaluation as files: `scores.json`, a CSV for each table and a picture for each curve."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from slidescout_contracts import ConfigError, PluginError, Scalar
from slidescout_contracts.system import written_whole

from ..outputs.spreadsheets import table_csv
from .scoring import Evaluation

SCORES_FILE = "scores.json"


class Listing(BaseModel):
    """A file that vouches for others in its folder, which may therefore be replaced."""

    format: Literal[1] = 1
    files: list[str]


class ScoreSheet(Listing):
    slides: int
    scores: dict[str, dict[str, Scalar]]
    notes: dict[str, str]
    left_out: dict[str, dict[str, str]]
    not_scored: dict[str, str]
    failed: dict[str, str]
    not_in_run: list[str]


def write_evaluation(evaluation: Evaluation, out: Path) -> None:
    from .charts import chart_png

    files = {}
    for metric, scores in evaluation.scores.items():
        for key, table in scores.tables.items():
            files[_file_name(metric, key, "csv")] = table_csv(table).encode()
        for key, curve in scores.curves.items():
            files[_file_name(metric, key, "png")] = chart_png(f"{metric}: {key}", {"": curve})
    scored = evaluation.scores.items()
    sheet = ScoreSheet(
        files=list(files),
        slides=evaluation.slides,
        scores={metric: dict(each.numbers) for metric, each in scored},
        notes={metric: each.note for metric, each in scored if each.note},
        left_out={metric: dict(each.left_out) for metric, each in scored if each.left_out},
        not_scored=dict(evaluation.not_scored),
        failed=dict(evaluation.failed),
        not_in_run=list(evaluation.not_in_run),
    )
    replace_listed(out / SCORES_FILE, sheet, files)


def replace_listed(path: Path, listing: Listing, files: Mapping[str, bytes]) -> None:
    """Write `listing` at `path` and `files` beside it, in place of what an earlier one lists."""
    earlier = {Path(name).name for name in require_ours(path, files)}
    for name in earlier:
        path.with_name(name).unlink(missing_ok=True)
    # The listing goes first, so that a write that is cut short can be done again.
    for name, content in {path.name: listing.model_dump_json(indent=2).encode(), **files}.items():
        with written_whole(path.with_name(name)) as partial:
            partial.write_bytes(content)


def require_ours(path: Path, names: Collection[str]) -> list[str]:
    """What the listing at `path` names. It, and any of `names` that is there, must be our own."""
    try:
        listed = Listing.model_validate_json(path.read_bytes()).files if path.exists() else []
    except ValidationError:
        raise _in_the_way(path) from None
    for name in names:
        if name not in listed and path.with_name(name).exists():
            raise _in_the_way(path.with_name(name))
    return listed


def _in_the_way(path: Path) -> ConfigError:
    return ConfigError(
        f"{path}: is there already, and is not this command's. Choose another --out."
    )


def _file_name(metric: str, key: str, extension: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name := f"{metric}-{key}.{extension}"):
        raise PluginError(
            f"The metric '{metric}' named a file '{name}'. Report this to its author."
        )
    return name
