"""The `wsinfer` importer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from slidescout_contracts import ModelError
from slidescout_contracts.importing import ImportJob

from .cards import imported_card
from .configs import is_wsinfer, read_config, weights_and_config
from .options import Mean, Std, WsinferOptions
from .weights import import_weights


class _Arguments(BaseModel, extra="forbid", allow_inf_nan=False):
    size: PositiveInt | Annotated[list[PositiveInt], Field(min_length=1)] | None = None
    antialias: Any = None
    mean: Mean | None = None
    std: Std | None = None
    inplace: Any = None


class _Transform(BaseModel):
    """A torchvision transform, by the name of its class."""

    name: Literal["Resize", "ToTensor", "Normalize"]
    arguments: _Arguments | None = None


class _Config(BaseModel):
    spec_version: Literal["1.0"] = "1.0"
    architecture: str
    num_classes: PositiveInt
    class_names: list[str]
    patch_size_pixels: PositiveInt
    spacing_um_px: PositiveFloat
    transform: list[_Transform]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if len(self.class_names) != self.num_classes:
            raise ValueError("num_classes is not the number of class_names")
        names = [each.name for each in self.transform]
        if len(set(names)) < len(names):
            raise ValueError("a transform is listed twice")
        scaling = self.arguments("Normalize")
        if "Normalize" in names and not (scaling.mean and scaling.std):
            raise ValueError("Normalize lacks its mean or std")
        size = self.arguments("Resize").size
        if "Resize" in names and (size is None or (isinstance(size, list) and len({*size}) > 1)):
            raise ValueError("Resize has no square size")
        return self

    def arguments(self, name: str) -> _Arguments:
        given = (each.arguments for each in self.transform if each.name == name)
        return next(given, None) or _Arguments()


@dataclass(frozen=True)
class WsinferImporter:
    options: WsinferOptions

    def recognises(self, source: Path) -> bool:
        return is_wsinfer(source)

    def convert(self, job: ImportJob) -> None:
        weights, path = weights_and_config(job.source)
        try:
            config = _Config.model_validate(read_config(job.source))
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "config"
            raise ModelError(f"{path}: {where}: {problem['msg']}. Correct the config.") from error
        size = config.arguments("Resize").size or config.patch_size_pixels
        patch_px = size[0] if isinstance(size, list) else size
        scaling, names = config.arguments("Normalize"), config.class_names
        card = imported_card(
            path,
            self.options,
            classes=names if len(names) > 1 else [f"not {names[0]}", names[0]],
            # The same tissue, read straight at the size that WSInfer would resize it to.
            patch_px=patch_px,
            mpp=config.spacing_um_px * config.patch_size_pixels / patch_px,
            architecture={
                "name": config.architecture,
                "mean": scaling.mean or [0, 0, 0],
                "std": scaling.std or [1, 1, 1],
            }
            | self.options.model_dump(include={"transform_input"}, exclude_none=True),
        )
        import_weights(job, weights, card)
