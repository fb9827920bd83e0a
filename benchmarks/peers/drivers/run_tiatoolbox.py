"""TIAToolbox's `PatchPredictor`. Its speed switch, `torch.compile`, turns itself off on a CPU."""

from copy import copy
from functools import cached_property
from types import MappingProxyType

import harness
import numpy as np
import torch
import zarr
from tiatoolbox.models.architecture.vanilla import CNNModel
from tiatoolbox.models.engine.io_config import IOPatchPredictorConfig
from tiatoolbox.models.engine.patch_predictor import PatchPredictor


class TIAToolbox:
    name = "TIAToolbox"
    choices = MappingProxyType({})

    def __init__(self, slide, model, card, out):
        self.slide, self.out, self.mpp = slide, out, card["mpp"]
        self.predictor = PatchPredictor(cnn_model(model, card), verbose=False)
        self.geometry = IOPatchPredictorConfig(
            input_resolutions=[{"units": "mpp", "resolution": card["mpp"]}],
            patch_input_shape=[card["patch_px"]] * 2,
            stride_shape=[card["patch_px"]] * 2,
        )

    @cached_property
    def patches(self):
        """Kept, so that the search finds the tissue once."""
        loader = self.predictor.get_dataloader(self.slide, ioconfig=self.geometry, patch_mode=False)
        return loader.dataset

    def try_out(self, settings):
        # A copy, or later workers would inherit the slide that a trial without workers opened.
        loader = harness.Stopwatch(
            copy(self.patches), batch_size=settings["batch"], num_workers=settings["workers"]
        )
        self.predictor.infer_patches(loader, return_coordinates=True)

    def run(self, settings):
        written = self.predictor.run(
            [self.slide],
            ioconfig=self.geometry,
            patch_mode=False,
            save_dir=self.out / "results",
            output_type="zarr",
            return_probabilities=True,
            batch_size=settings["batch"],
            num_workers=settings["workers"],
        )
        stored = zarr.open(written[self.slide], mode="r")
        scale = self.mpp / self.predictor.dataloader.dataset.reader_info.mpp
        return np.rint(stored["coordinates"][:, :2] * scale), stored["probabilities"][:]


def cnn_model(model, card):
    network = harness.load_network(model, card)
    wrapped = CNNModel("resnet18", num_classes=len(card["classes"]))
    wrapped.feat_extract = torch.nn.Sequential(*list(network.children())[:-2])
    wrapped.classifier = network.fc
    mean, std = (255 * np.float32(card["architecture"][key]) for key in ("mean", "std"))
    wrapped.preproc_func = lambda patch: (patch - mean) / std
    return wrapped


if __name__ == "__main__":
    harness.main(TIAToolbox)
