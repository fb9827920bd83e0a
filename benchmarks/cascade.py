"""What a second stage does to the tumour calls on Kather 2016's held-out slides."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import typer

from slidescout.models import PluginHost, model_folder
from slidescout.patchsets.opening import open_patch_set
from slidescout.registry import Registry
from slidescout.training.running import train
from slidescout_contracts import TUMOUR, Classifier, Mask, ModelCard, Mpp, Patches

from .slides import CACHE, DATA, HELD_OUT

KATHER_MPP = Mpp(0.495)
SECOND_STAGE = {
    "arch": "resnet18-trimmed",
    "pretrained": True,
    "frozen": ["conv1", "bn1", "layer1"],
    "epochs": 5,
    "crop_px": [96, 150],
    "head_boost": 10,
    "stain": 1,
    # `mucosa` comes from few slides, and none can be spared for validation.
    "split_by": "patch",
    "validation_share": 0.1,
    "validate_every": 5,
    "keep": "last",
    "save_weights": False,
    "data": "Kather et al. 2016 (CC BY 4.0): tumor and mucosa of the seven training slides.",
}


def train_second_stage(kather: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("tumor", "mucosa"):
            (folder := Path(scratch, name)).mkdir()
            for tile in (kather / name).iterdir():
                if not tile.name.startswith(HELD_OUT):
                    (folder / tile.name).symlink_to(tile.resolve())
        train([Path(scratch)], out, SECOND_STAGE, mpp=KATHER_MPP)


def blind_to_mucosa(model: str, out: Path) -> str:
    """A copy that, like the paper's first stage, calls all epithelium tumour."""
    card = ModelCard.read(shutil.copytree(model_folder(model), out))
    card.model_copy(update={"roles": card.roles | {TUMOUR: ["tumor", "mucosa"]}}).write(out)
    return str(out)


def called_tumour(model: Classifier, patches: Patches) -> Mask:
    calls = np.array(model.card.classes)[model.predict(patches).argmax(axis=1)]
    return np.isin(calls, model.card.roles[TUMOUR])


def main(
    first: str = "crc-starter",
    second: Path = CACHE / "second-stage",
    slides: str = ",".join(HELD_OUT),
) -> None:
    """The second stage is trained if it is absent."""
    kather = DATA / "kather2016"
    if not second.exists():
        train_second_stage(kather, second)
    tiles = open_patch_set(kather, KATHER_MPP)
    assert tiles.groups is not None
    chosen = np.flatnonzero(np.isin(tiles.groups, slides.split(",")))
    patches, truth = tiles.read(chosen), np.array(tiles.classes)[tiles.labels[chosen]]
    tumour, mucosa = truth == "tumor", truth == "mucosa"

    host = PluginHost(Registry.installed(), precision="fp32")
    cascade = "cascade", {"second": str(second)}
    with tempfile.TemporaryDirectory() as scratch:
        blind = blind_to_mucosa(first, Path(scratch, "blind"))
        models = {
            f"`{first}`": host.load_model(first),
            "with the second stage": host.load_model(first, *cascade),
            "calling all epithelium tumour": host.load_model(blind),
            "that, with the second stage": host.load_model(blind, *cascade),
        }
    print("| called tumour | of `tumor` | of `mucosa` | of the rest | calls that are right |")
    print("|---|---|---|---|---|")
    for name, model in models.items():
        called = called_tumour(model, patches)
        counts = [f"{called[it].sum()} of {it.sum()}" for it in (tumour, mucosa, ~tumour & ~mucosa)]
        print(f"| {name} | {' | '.join(counts)} | {tumour[called].mean():.1%} |")

    epithelium = tumour | mucosa
    right = called_tumour(host.load_model(str(second)), patches[epithelium]) == tumour[epithelium]
    print(f"\nAlone, the second stage tells `tumor` from `mucosa` in {right.mean():.1%} of tiles.")


if __name__ == "__main__":
    typer.run(main)
