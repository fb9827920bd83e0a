import numpy as np

from slidescout.patchsets.layout import Header, SlideRecord
from slidescout.patchsets.opening import open_patch_set
from slidescout.patchsets.writing import LabelledPatches, new_patch_set
from slidescout.training.lineage import note_slides
from slidescout_contracts import ModelCard
from tests.support.models import COLOURS, ROLES, colour_model


def slides_noted(folder, names, **settings):
    """The digests on the card of a model of those slides. Each is its slide's name in capitals."""
    header = Header(format=1, classes=["normal"], patch_px=8, mpp=0.5, encoding="raw")
    patch = LabelledPatches(np.zeros((1, 2), int), np.zeros(1, int), np.zeros((1, 8, 8, 3), "u1"))
    with new_patch_set(folder / "patches", header) as writer:
        for name in names:
            record = SlideRecord(name=name, digest=name.upper(), mpp=0.5, patch_side=8)
            writer.add_slide(record, [patch])
    model = colour_model(folder / "model", COLOURS, ROLES)
    note_slides(model, [open_patch_set(folder / "patches")], settings)
    return ModelCard.read(model).training["slide_digests"]


def test_a_held_out_slide_does_not_count_as_trained_on(tmp_path):
    assert slides_noted(tmp_path, "abc", held_out=["b"]) == ["A", "C"]


def test_a_model_inherits_the_slides_of_the_model_that_it_starts_from(tmp_path):
    slides_noted(tmp_path / "first", "ab")
    weights = tmp_path / "first/model/model.safetensors"
    assert slides_noted(tmp_path / "second", "c", weights=weights) == ["A", "B", "C"]
