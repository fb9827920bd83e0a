from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from slidescout.patchsets.grouping import groups_of
from slidescout.patchsets.joined import JoinedPatchSet
from slidescout.patchsets.layout import Header, SlideRecord
from slidescout.patchsets.opening import open_patch_set
from slidescout.patchsets.writing import LabelledPatches, new_patch_set
from slidescout_contracts import ConfigError, DataError

PATCHES = np.arange(0, 240, 20, np.uint8).reshape(4, 1, 1, 3) + np.zeros((4, 8, 8, 3), np.uint8)
XY = np.arange(8).reshape(4, 2)
BATCHES = [LabelledPatches(XY[i::2], np.array([0, 1]), PATCHES[i::2]) for i in (0, 1)]
ORDER = [0, 2, 1, 3]
HEADER = Header(format=1, classes=["normal", "tumour"], patch_px=8, mpp=0.5, encoding="raw")


def stored(folder, patient="p1", **changes):
    slides = [
        SlideRecord(name="a", patient=patient, mpp=0.25, patch_side=16),
        SlideRecord(name="b", mpp=0.5, patch_side=8),
    ]
    with new_patch_set(folder, HEADER.model_copy(update=changes)) as writer:
        for slide, batch in zip(slides, BATCHES, strict=True):
            writer.add_slide(slide, [batch])
    return open_patch_set(folder)


@pytest.mark.parametrize(("encoding", "tolerance"), [("raw", 0), ("jpeg", 2)])
def test_patches_come_back_with_their_label_place_and_patient(tmp_path, encoding, tolerance):
    found = stored(tmp_path / "set", encoding=encoding)
    with ThreadPoolExecutor(4) as pool:
        read = np.concatenate([*pool.map(found.read, np.arange(4)[:, None])])
    assert np.abs(read.astype(int) - PATCHES[ORDER]).max() <= tolerance
    assert found.xy.tolist() == XY[ORDER].tolist()
    assert found.labels.tolist() == [0, 1, 0, 1]
    assert found.groups.tolist() == ["p1", "p1", "b", "b"]


def test_format_1_still_opens(tmp_path):
    (tmp_path / "patch-set.json").write_text(
        '{"format": 1, "classes": ["fat"], "patch_px": 1, "mpp": 0.5, "encoding": "raw",'
        ' "slides": [{"name": "a", "mpp": 0.5, "patch_side": 1}]}'
    )
    (tmp_path / "pixels.bin").write_bytes(b"abc")
    names, formats = "slide,label,x,y,offset,length,crc32", "<u4,<u4,<i8,<i8,<u8,<u4,<u4"
    row = np.rec.array([(0, 0, 5, 6, 0, 3, 0x352441C2)], names=names, formats=formats)
    np.save(tmp_path / "index.npy", row)
    assert open_patch_set(tmp_path).read(np.array([0])).tolist() == [[[[97, 98, 99]]]]


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), new_patch_set(tmp_path / "set", HEADER):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_folder_in_use_is_not_overwritten(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(ConfigError, match="already exists"):
        stored(tmp_path)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("pixels.bin", lambda old: old[:-1], "cut short"),
        ("pixels.bin", lambda old: old[:-1] + b"!", "patch 3, from b, is corrupt"),
        ("index.npy", lambda old: old[:-1], "cannot be read"),
        ("index.npy", lambda old: b"", "cannot be read"),
        ("index.npy", lambda old: old.replace(b"descr", b"\n\0cr'"), "cannot be read"),
        ("index.npy", lambda old: old.replace(b"(4,), }", b"(2,2),}"), "does not belong"),
        ("patch-set.json", lambda old: old.replace(b'"format": 1', b'"format": 2'), "Upgrade"),
        ("patch-set.json", lambda old: old[:20], "Invalid JSON"),
    ],
)
def test_damage_is_named(tmp_path, name, damage, cause):
    stored(tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(DataError, match=f"{name}: .*{cause}"):
        open_patch_set(tmp_path).read(np.arange(4))


@pytest.mark.parametrize("encoding", ["raw", "jpeg"])
@pytest.mark.parametrize("size", [4, 16])
def test_patches_of_another_size_than_the_header_states_are_refused(tmp_path, encoding, size):
    header = stored(tmp_path, encoding=encoding).header.model_copy(update={"patch_px": size})
    (tmp_path / "patch-set.json").write_text(header.model_dump_json())
    with pytest.raises(DataError, match=f"does not hold the {size} px {encoding} patches"):
        open_patch_set(tmp_path).read(np.arange(4))


def test_a_scale_that_contradicts_the_set_is_refused(tmp_path):
    stored(tmp_path)
    with pytest.raises(DataError, match=r"extracted at 0\.5 µm/px, not 0\.25"):
        open_patch_set(tmp_path, 0.25)


def test_joined_sets_share_their_classes_and_patients(tmp_path):
    mined = stored(tmp_path / "mined", patient=None, classes=["Tumor", "fat"])
    joined = JoinedPatchSet([stored(tmp_path / "first"), mined])
    assert joined.classes == ["normal", "tumour", "fat"]
    assert joined.labels.tolist() == [0, 1, 0, 1, 1, 2, 1, 2]
    assert joined.groups.tolist() == ["p1", "p1", "b", "b"] * 2
    assert (joined.read(np.array([4, 3, 7, 0])) == PATCHES[[0, 3, 3, 0]]).all()


def test_a_slide_under_a_second_name_keeps_its_group():
    known = [("copy", None, "1"), ("a", "p1", "1"), ("b", None, "2"), ("b2", None, "2")]
    slides = [
        SlideRecord(name=name, patient=patient, digest=digest, mpp=0.5, patch_side=8)
        for name, patient, digest in known
    ]
    assert [groups_of(slides)[each] for each in slides] == ["p1", "p1", "b", "b"]


def test_joined_sets_keep_the_groups_that_are_known_and_claim_no_scale_that_one_lacks(tmp_path):
    (tmp_path / "images/fat").mkdir(parents=True)
    Image.new("RGB", (8, 8)).save(tmp_path / "images/fat/a.png")
    joined = JoinedPatchSet([stored(tmp_path / "set"), open_patch_set(tmp_path / "images")])
    assert (joined.groups.tolist(), joined.mpp) == (["p1", "p1", "b", "b", ""], None)


@pytest.mark.parametrize("change", [{"mpp": 0.25}, {"patch_px": 16}])
def test_sets_of_another_size_or_scale_are_not_joined(tmp_path, change):
    with pytest.raises(DataError, match="other has patches"):
        JoinedPatchSet([stored(tmp_path / "first"), stored(tmp_path / "other", **change)])
