"""An ImageNet ResNet-18 at 224 px as a model folder. It is for timing: its calls mean nothing."""

from pathlib import Path

from .slides import CACHE

CLASSES = ["other", "stroma", "tumor"]


def resnet18(cache: Path = CACHE) -> Path:
    folder = cache / "resnet18"
    if not folder.exists():
        import timm

        from slidescout_contracts import ModelCard
        from slidescout_plugins.classifiers.export.from_torch import export_model

        network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=len(CLASSES))
        roles = {"tumour": ["tumor"], "stroma": ["stroma"]}
        card = ModelCard(format=1, classes=CLASSES, patch_px=224, mpp=0.5, roles=roles)
        normalise = {key: network.pretrained_cfg[key] for key in ("mean", "std")}
        export_model(network, card, folder, **normalise, calibration=None, validation=None)
    return folder
