"""The `safetensors` importer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from slidescout_contracts import CARD_FILE, ConfigError, ModelCard, ModelError
from slidescout_contracts.importing import ImportJob

from ..runtimes.extras import require_torch
from .calibration import samples_for
from .cards import imported_card, required
from .configs import is_wsinfer, read_config, weights_and_config
from .options import WeightsOptions


@dataclass(frozen=True)
class WeightsImporter:
    options: WeightsOptions

    def recognises(self, source: Path) -> bool:
        weights, _ = weights_and_config(source)
        if weights.suffix.lower() != ".safetensors" or not weights.is_file():
            return False
        return not (source / CARD_FILE).is_file() and not is_wsinfer(source)

    def convert(self, job: ImportJob) -> None:
        weights, _ = weights_and_config(job.source)
        told = self._with_timm_config(job.source)
        card = imported_card(
            weights,
            told,
            classes=required(weights, "classes", told.classes),
            mpp=required(weights, "mpp", told.mpp),
            patch_px=required(weights, "patch_px", told.patch_px),
            architecture={
                "name": required(weights, "arch", told.arch),
                "mean": required(weights, "mean", told.mean),
                "std": required(weights, "std", told.std),
            }
            | told.model_dump(include={"library", "transform_input"}, exclude_none=True),
        )
        import_weights(job, weights, card)

    def _with_timm_config(self, source: Path) -> WeightsOptions:
        config = read_config(source)
        if "architecture" not in config:
            return self.options
        try:
            published = config.get("pretrained_cfg", config)
            recorded: dict[str, Any] = {
                "arch": config["architecture"],
                "library": "timm" if "pretrained_cfg" in config else None,
                "classes": config.get("label_names"),
                "patch_px": published.get("input_size", [None])[-1],
                "mean": published.get("mean"),
                "std": published.get("std"),
            }
            return WeightsOptions(**recorded | self.options.model_dump(exclude_none=True))
        except (ValidationError, AttributeError, TypeError, IndexError) as error:
            raise ModelError(
                f"{weights_and_config(source)[1]}: is not a config that timm wrote. "
                "Move it away, and describe the model with options."
            ) from error


def import_weights(job: ImportJob, weights: Path, card: ModelCard) -> None:
    calibration, validation = samples_for(card, job.calibration)
    require_torch(f"{weights}: importing it")
    from ..export.from_torch import export_model
    from ..runtimes.torch_weights import load_network, may_transform_input

    told = card.architecture
    settled = "transform_input" in told or told.get("library") in ("slidescout", "timm")
    if may_transform_input(str(told["name"])) and not settled:
        raise ConfigError(
            f"{weights}: does not record torchvision's transform_input. Use --set "
            "transform_input=true if training began from ImageNet weights, and false if not."
        )
    network, blueprint = load_network(job.host, card, weights)
    export_model(
        network,
        card.model_copy(update={"architecture": blueprint.model_dump(exclude_none=True)}),
        job.out,
        mean=blueprint.mean,
        std=blueprint.std,
        calibration=calibration,
        validation=validation,
    )
