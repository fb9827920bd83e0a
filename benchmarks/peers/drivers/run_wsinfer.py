"""WSInfer, through the two functions that `wsinfer run` calls. The command needs its online zoo."""

import os
import shutil
from types import MappingProxyType

import harness
import pandas as pd
import torch
from wsinfer.modellib import data
from wsinfer.modellib.models import LocalModelTorchScript
from wsinfer.modellib.run_inference import run_inference
from wsinfer.patchlib import segment_and_patch_directory_of_slides
from wsinfer.wsi import set_backend
from wsinfer_zoo.client import ModelConfiguration


class WSInfer:
    name = "WSInfer"
    choices = MappingProxyType({"speedup": [True, False], "backend": ["openslide", "tiffslide"]})

    def __init__(self, slide, model, card, out):
        os.environ["WSINFER_FORCE_CPU"] = "1"
        self.slides, self.out = out / "slides", out
        self.csv_folder = out / "model-outputs-csv"
        self.slides.mkdir()
        (self.slides / slide.name).symlink_to(slide)
        # The search writes this, so the timed run does not.
        script = model / "torchscript.pt"
        if not script.exists():
            torch.jit.script(harness.load_network(model, card)).save(script)
        self.model = LocalModelTorchScript(config=configuration(card), model_path=str(script))
        segment_and_patch_directory_of_slides(self.slides, out, card["patch_px"], card["mpp"])

    def try_out(self, settings):
        shutil.rmtree(self.csv_folder, ignore_errors=True)
        # `set_backend` alone does not reach the name that the data set has imported.
        data.WSI = set_backend(settings["backend"])
        speed = settings["batch"], settings["workers"], settings["speedup"]
        run_inference(self.slides, self.out, self.model, *speed)

    def run(self, settings):
        self.try_out(settings)
        table = pd.read_csv(next(self.csv_folder.iterdir()))
        return table[["minx", "miny"]].to_numpy(), table.filter(like="prob_").to_numpy()


def configuration(card):
    normalise = {key: card["architecture"][key] for key in ("mean", "std")}
    return ModelConfiguration.from_dict(
        {
            "spec_version": "1.0",
            "architecture": "resnet18",
            "num_classes": len(card["classes"]),
            "class_names": card["classes"],
            "patch_size_pixels": card["patch_px"],
            "spacing_um_px": card["mpp"],
            "transform": [
                {"name": "Resize", "arguments": {"size": card["patch_px"]}},
                {"name": "ToTensor"},
                {"name": "Normalize", "arguments": normalise},
            ],
        }
    )


if __name__ == "__main__":
    harness.main(WSInfer)
