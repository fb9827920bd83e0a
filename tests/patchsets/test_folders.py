import numpy as np
import pytest
from PIL import Image

from slidescout.patchsets.opening import open_patch_set
from slidescout_contracts import DataError


def save(path, colour=(10, 20, 30), size=(8, 8), mode="RGB"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new(mode, size, colour).save(path)
    return path


def test_each_folder_is_a_class_of_images_in_any_usual_format(tmp_path):
    save(tmp_path / "tumour/a.TIF", (1, 2, 3))
    save(tmp_path / "fat/b.png", (0, 0, 0, 0), mode="RGBA")
    save(tmp_path / "fat/c.jpg", 128, mode="L")
    for litter in ("fat/._b.png", "fat/Thumbs.db", "notes.txt"):
        (tmp_path / litter).write_text("not an image")
    (tmp_path / ".ipynb_checkpoints").mkdir()
    found = open_patch_set(tmp_path, 0.5)
    assert (found.classes, found.patch_px, found.mpp) == (["fat", "tumour"], 8, 0.5)
    assert found.labels.tolist() == [0, 0, 1]
    assert found.read(np.array([2, 0, 1]))[:, 0, 0].tolist() == [[1, 2, 3], [255] * 3, [128] * 3]


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        (["slide07_1", "slide09_1"], ["slide07", "slide09"]),
        (["1A_CRC-Prim-HE-07_022.tif_Row_1_Col_1"], ["crc-prim-he-07"]),
        (["patient_3_slide1_0", "patient_3_slide2_0"], ["patient_3"] * 2),
        (["TCGA-CK-6747-01Z_0", "TCGA-CK-6747-11A_0"], ["tcga-ck-6747"] * 2),
        (["TUM-TCGA-AAHKGSHS", "TUM-AAHCMLSK"], None),
        (["slide07_1", "unknown"], ["slide07", ""]),
        (["case1_0", "slide07_1"], ["case1", "slide07"]),
    ],
)
def test_groups_come_only_from_names_that_say_them(tmp_path, names, groups):
    for name in names:
        save(tmp_path / "tumour" / f"{name}.png")
    found = open_patch_set(tmp_path).groups
    assert (None if found is None else found.tolist()) == groups


@pytest.mark.parametrize("name", ["train", "Validation", "slide01", "patient_3"])
def test_a_part_of_a_split_or_a_slide_is_not_taken_for_a_class(tmp_path, name):
    save(tmp_path / name / "tumour/a.png")
    with pytest.raises(DataError, match=f"{name}: is named as a slide"):
        open_patch_set(tmp_path)


def test_class_folders_within_a_slides_folder_are_of_that_slide(tmp_path):
    save(tmp_path / "slide01/tumour/a.png")
    assert open_patch_set(tmp_path / "slide01").groups.tolist() == ["slide01"]


def test_an_empty_class_is_named(tmp_path):
    save(tmp_path / "fat/a.png")
    (tmp_path / "mucus").mkdir()
    with pytest.raises(DataError, match="class 'mucus' has no images"):
        open_patch_set(tmp_path)


def test_the_image_of_an_odd_size_is_named_even_if_it_comes_first(tmp_path):
    save(tmp_path / "fat/a.png", size=(8, 7))
    save(tmp_path / "fat/b.png")
    save(tmp_path / "fat/c.png")
    with pytest.raises(DataError, match=r"a\.png: is 8 x 7 px, but most images are 8 x 8"):
        open_patch_set(tmp_path)


@pytest.mark.parametrize("kept", [0, 0.8])
def test_a_corrupt_image_is_named(tmp_path, kept):
    path = tmp_path / "fat/a.jpg"
    path.parent.mkdir()
    Image.effect_noise((64, 64), 60).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(DataError, match=r"a\.jpg: not a readable image"):
        open_patch_set(tmp_path).read(np.array([0]))


def test_kather_has_8_classes_and_1083_tiles_on_the_held_out_slides(data):
    found = open_patch_set(data / "kather2016")
    assert np.bincount(found.labels).tolist() == [625] * 8
    assert np.isin(found.groups, ["slide07", "slide09", "slide10"]).sum() == 1083
