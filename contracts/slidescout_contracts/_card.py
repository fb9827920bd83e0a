"""The model card: `card.json` in a model folder."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from ._errors import ModelError
from ._units import Mpp
from .limited import read_text
from .system import written_whole

CARD_FILE = "card.json"
WEIGHTS_FILE = "model.safetensors"
GRAPH_FILES = {"fp32": "model.onnx", "fp16": "model.fp16.onnx", "int8": "model.int8.onnx"}

MAX_CARD_MB = 10
MAX_CLASSES = 1000
MAX_NAME = 255

MIN_AGREEMENT = 0.98
MAX_CHANGE = 0.01


class PrecisionCheck(BaseModel):
    """How a cheaper graph compared with fp32 on validation patches. Changes are graph - fp32."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    patches: int
    agreement: float
    accuracy_change: float
    recall_change: dict[str, float]
    """By role. A role that had no validation patches is left out."""
    slower: bool = False
    """Whether it took clearly longer than fp32 on the device that it is meant for."""


class ModelCard(BaseModel):
    """What a model takes, what it gives, and how far it can be trusted."""

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False)

    format: Literal[1]
    classes: list[str] = Field(min_length=1, max_length=MAX_CLASSES)
    patch_px: int = Field(gt=0, le=4096)
    mpp: Mpp = Field(ge=0.01, le=100_000)
    roles: dict[str, list[str]] = {}
    """The classes that play each role, such as `tumour` and `stroma`."""

    description: str = ""
    intended_tissue: str = ""
    data: str = ""
    split: str = ""
    limits: list[str] = []
    scores: dict[str, JsonValue] = {}
    icc: Literal["ignored"] = "ignored"
    """Colour profiles are applied neither in training nor in inference."""
    architecture: dict[str, JsonValue] = {}
    """What rebuilds the network around `model.safetensors`."""
    training: dict[str, JsonValue] = {}
    checks: dict[Literal["fp16", "int8"], PrecisionCheck] = {}

    @model_validator(mode="after")
    def _roles_name_classes(self) -> Self:
        if len(set(self.classes)) < len(self.classes):
            raise ValueError("a class is listed twice")
        if not all(name.strip() and len(name) <= MAX_NAME for name in self.classes):
            raise ValueError(f"a class's name is blank, or over {MAX_NAME} characters")
        for role, names in self.roles.items():
            if not names or not set(names) <= set(self.classes):
                raise ValueError(f"role '{role}' is {names}, but the classes are {self.classes}")
        return self

    def trusts(self, precision: Literal["fp16", "int8"]) -> bool:
        """Whether that graph was checked, for every role, and came close enough to fp32."""
        check = self.checks.get(precision)
        if check is None or not set(self.roles) <= set(check.recall_change):
            return False
        changes = [check.accuracy_change, *check.recall_change.values()]
        return check.agreement >= MIN_AGREEMENT and max(map(abs, changes)) <= MAX_CHANGE + 1e-9

    def write(self, folder: Path) -> None:
        with written_whole(folder / CARD_FILE) as path:
            path.write_text(self.model_dump_json(indent=2) + "\n", "utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / CARD_FILE
        try:
            return cls.model_validate_json(read_text(path, MAX_CARD_MB, ModelError))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "card"
            cause = first["msg"].removeprefix("Value error, ")
            raise ModelError(f"{path}: {where}: {cause}. Correct the card.") from error
