"""The settings of a study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from slidescout_contracts import ConfigError, Device, Mpp, Options

from ..config.device import default_device
from ..config.layers import merge, read_yaml
from ..validation import validate

BASELINE = "baseline"


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


type Settings = dict[str, Any]
type Name = Annotated[str, Field(pattern=r"^[a-z0-9_-]{1,60}$")]
type Paths = Annotated[list[Path], BeforeValidator(_as_list)]
type Values = Annotated[list[Any], BeforeValidator(_as_list), Field(min_length=1)]


class TableLayout(Options):
    columns: list[str] = Field(min_length=1)
    where: dict[str, Values] = Field(default_factory=dict)
    """Only the cells that have one of these values in each of these columns."""
    rows_of: str | None = None
    """A metric's table, such as `tsr.methods`, whose rows each cell gives in place of one."""


class PlotLayout(Options):
    x: str
    y: str
    lines: str | None = None
    """One line for each value of this column."""
    where: dict[str, Values] = Field(default_factory=dict)


class Baseline(Options):
    side_px: int = Field(256, ge=16, le=512)
    """Each slide is squeezed into a square of this side."""
    train: Settings = Field(default_factory=dict)
    """Laid over the study's `train`."""


class Steps(Options):
    """What a grid may vary. Each step takes the settings of the command of its name."""

    extract: Settings | None = None
    train: Settings | None = None
    fit: Settings | None = None
    run: Settings = Field(default_factory=dict)
    evaluate: Settings = Field(default_factory=dict)
    seed: int = Field(0, ge=0, lt=2**32)


class StudyConfig(Steps):
    slides: Paths = Field(min_length=1)
    """Slides, folders of slides, or patterns such as `images/tumor_*`."""
    test: Paths = Field(default_factory=list)
    """The slides to score, which nothing learns from. By default `test_share` draws them."""
    test_share: float = Field(0.3, gt=0, lt=1)
    forest_share: float = Field(0.4, gt=0, lt=1)
    """The share of the other slides that is kept from the patch model, for `fit`."""
    reuse_training_slides: bool = False
    """Fit on the slides that trained the patch model, whose heatmaps are too good."""
    annotations: Path | None = None
    annotation_groups: dict[str, str] = Field(default_factory=dict)
    labels: Path | None = None
    mpp: Mpp | None = Field(None, gt=0)
    device: Device = Field(default_factory=default_device)

    grids: dict[Name, dict[str, Values] | None] = Field(default={"base": {}})
    """Each gives a cell for every combination of its values. Null leaves a grid out."""
    baseline: Baseline | None = None
    tables: dict[Name, TableLayout] = Field(default_factory=dict)
    plots: dict[Name, PlotLayout] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        if (self.extract is None) != (self.train is None):
            raise ValueError("'extract' and 'train' go together. Give both, or neither")
        if BASELINE in self.grids:
            raise ValueError(f"'{BASELINE}' names the downsampling baseline. Rename that grid")
        if taken := {"results", "split"} & set(self.tables):
            raise ValueError(f"every study writes {min(taken)}.csv. Rename that table")
        return self


def load_study(path: Path, *overrides: Mapping[str, Any]) -> StudyConfig:
    if not path.is_file():
        raise ConfigError(f"{path}: no such study config. Start from one in examples/studies.")
    own = read_yaml(path)
    # A step that is only named, as in `fit:`, runs with its defaults.
    own |= {key: {} for key in (*Steps.model_fields, BASELINE) if own.get(key, True) is None}
    return validate(StudyConfig, merge(own, *overrides), str(path))
