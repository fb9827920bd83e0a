"""`extract` on synthetic slides: pink tissue, with a purple tumour and a purple look-alike."""

import shutil
from collections import Counter

import numpy as np
import pytest
import shapely

from slidescout.patchsets.opening import open_patch_set
from tests.support.annotations import square, write_asap
from tests.support.models import colour_model, edit_card
from tests.support.slides import corrupt_tile, write_slide

PINK, PURPLE = (225, 130, 180), (110, 50, 150)
TUMOUR, LOOK_ALIKE = (64, 64, 384), (576, 576, 128)
SMALL = ("--patch-px", 32)


def box(x, y, side):
    return shapely.box(x, y, x + side, y + side)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Laid out as CAMELYON16's training set is."""
    folder = tmp_path_factory.mktemp("camelyon")
    for name, patches in {"normal": [LOOK_ALIKE], "tumor": [TUMOUR, LOOK_ALIKE]}.items():
        image = np.full((768, 768, 3), PINK, np.uint8)
        for x, y, side in patches:
            image[y : y + side, x : x + side] = PURPLE
        write_slide(folder / name / f"{name}_001.tif", image)
    write_asap(folder / "lesion_annotations/tumor_001.xml", ("_0", square(*TUMOUR)))
    colour_model(folder / "model", {"other": PINK, "tum": PURPLE}, {"tumour": ["tum"]})
    return folder


@pytest.fixture
def extract(original, tmp_path, monkeypatch, cli):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, slides=".", out="set"):
        return cli(
            "extract", slides, "--annotations", "lesion_annotations", "--out", out, *arguments
        )

    return run


def counts(folder="set"):
    found = open_patch_set(folder)
    return Counter(zip(found.slides, np.array(found.classes)[found.labels], strict=True))


def refused(done, tmp_path, *phrases):
    assert done.status == 2, done.err
    assert all(phrase in done.err for phrase in phrases), done.err
    assert not (tmp_path / "set").exists()


def test_a_camelyon16_folder_gives_the_papers_quotas_and_the_right_pixels(extract):
    done = extract(*SMALL)
    assert counts() == {
        ("normal_001", "normal"): 150,
        ("tumor_001", "normal"): 75,
        ("tumor_001", "tumour"): 75,
    }
    assert ["tumour", "75", "25.0%", "1"] in [line.split() for line in done.out.splitlines()]
    found = open_patch_set("set")
    purple = (found.labels == 1) | shapely.contains_xy(box(*LOOK_ALIKE), found.xy + 16)
    colours = found.read(np.arange(300)).mean(axis=(1, 2))
    assert np.abs(colours - np.where(purple[:, None], PURPLE, PINK)).max() < 8


def test_patches_are_cut_at_the_scale_asked_for(extract):
    extract(*SMALL, "--patch-mpp", 1, "--sampler", "grid", slides="tumor")
    assert counts() == {("tumor_001", "tumour"): 6**2, ("tumor_001", "normal"): 12**2 - 6**2}
    assert (open_patch_set("set").mpp, open_patch_set("set").patch_px) == (1, 32)


def test_a_slides_patches_depend_on_the_seed_and_not_on_the_cohort(extract):
    extract(*SMALL, out="both")
    extract(*SMALL, slides="tumor", out="alone")
    extract(*SMALL, "--seed", 1, slides="tumor", out="reseeded")
    both, alone, reseeded = (open_patch_set(name).xy for name in ("both", "alone", "reseeded"))
    assert both[150:].tolist() == alone.tolist() != reseeded.tolist()


@pytest.mark.parametrize("setting", ["unannotated=error", "unannotated=normal"])
def test_a_misnamed_file_never_makes_a_slide_normal(extract, tmp_path, setting):
    (tmp_path / "tumor/tumor_001.tif").rename("tumor/biopsy7.tif")
    refused(extract("--set", setting), tmp_path, "tumor_001.xml")


@pytest.mark.parametrize("setting", ["unannotated=error", "unannotated=normal"])
def test_a_missing_file_never_makes_a_tumour_slide_normal(extract, tmp_path, setting):
    (tmp_path / "lesion_annotations/tumor_001.xml").unlink()
    refused(extract("--set", setting), tmp_path, "tumor_001.tif", "is a tumour slide")


def test_an_empty_file_never_makes_a_tumour_slide_normal(extract, tmp_path):
    write_asap(tmp_path / "lesion_annotations/tumor_001.xml")
    refused(extract(), tmp_path, "tumor_001.xml: marks no tumour")


def test_slides_with_no_file_are_skipped_or_taken_as_normal_on_request(extract, tmp_path):
    (tmp_path / "normal/normal_001.tif").rename("normal/b.tif")
    assert "no annotation file: b." in extract(*SMALL, "--set", "unannotated=skip").err
    assert ("b", "normal") not in counts()
    extract(*SMALL, "--set", "unannotated=normal", out="other")
    assert counts("other")["b", "normal"] == 150


def test_a_table_names_the_normal_slides_and_the_patients(extract, tmp_path):
    (tmp_path / "normal/normal_001.tif").rename("normal/test_003.tif")
    (tmp_path / "t.csv").write_text("slide,label,patient\ntest_003,Normal,p1\ntumor_001,,p1")
    extract(*SMALL, "--labels", "t.csv")
    assert counts()["test_003", "normal"] == 150
    assert set(open_patch_set("set").groups) == {"p1"}


@pytest.mark.parametrize(
    ("table", "phrase"),
    [
        ("slide,label\ntumor_001,normal", "marks tumour"),
        ("slide,patient\ntumor_001,p1", "normal_001"),
    ],
)
def test_a_table_that_contradicts_or_omits_a_slide_is_refused(extract, tmp_path, table, phrase):
    (tmp_path / "t.csv").write_text(table)
    refused(extract("--labels", "t.csv"), tmp_path, phrase)


def test_the_smallest_outline_labels_a_patch_and_the_outside_can_be_left_out(extract, tmp_path):
    outlines = ("Stroma", square(64, 64, 64)), ("_0", square(*TUMOUR))
    write_asap(tmp_path / "lesion_annotations/tumor_001.xml", *outlines)
    refused(extract(), tmp_path, "unknown group 'Stroma'", "annotation_groups")
    settings = "--set", "annotation_groups.Stroma=stroma", "--set", "outside=null"
    extract(*SMALL, "--sampler", "grid", *settings)
    assert counts() == {("tumor_001", "stroma"): 4, ("tumor_001", "tumour"): 140}


def test_points_label_their_own_patches_and_no_others(extract, tmp_path):
    (tmp_path / "lesion_annotations/tumor_001.xml").unlink()
    (tmp_path / "lesion_annotations/tumor_001.csv").write_text("100,120,Tumor\n500.4,20,Stroma")
    refused(extract(*SMALL, "--sampler", "random"), tmp_path, "--sampler points")
    extract(*SMALL, "--sampler", "points")
    found = open_patch_set("set")
    centres = dict(
        zip(np.array(found.classes)[found.labels], (found.xy + 16).tolist(), strict=True)
    )
    assert centres == {"tumour": [100, 120], "stroma": [500, 20]}


def test_hard_negatives_come_only_from_normal_and_fully_annotated_slides(extract):
    mining = "--model", "model", "--keep", "false-positives"
    assert "not declared fully annotated" in extract(*mining).err
    assert counts() == {("normal_001", "normal"): 16}
    extract(*mining, "--set", "fully_annotated=true", out="more")
    assert counts("more") == {("normal_001", "normal"): 16, ("tumor_001", "normal"): 16}
    assert shapely.contains_xy(box(*LOOK_ALIKE), open_patch_set("more").xy + 16).all()


def test_a_patch_that_holds_part_of_a_lesion_is_no_hard_negative(extract, tmp_path):
    outlines = ("_0", square(*TUMOUR)), ("_0", square(580, 580, 4))
    write_asap(tmp_path / "lesion_annotations/tumor_001.xml", *outlines)
    extract("--model", "model", "--keep", "false-positives", "--set", "fully_annotated=true")
    assert counts()["tumor_001", "normal"] == 15


def test_the_second_stage_set_is_the_tumour_calls_balanced(extract, tmp_path):
    calls = "--model", "model", "--keep", "tumour-calls"
    refused(extract(*calls, slides="tumor"), tmp_path, "Every patch is 'tumour'", "fully_annotated")
    extract(*calls, "--set", "fully_annotated=true")
    assert counts() == {
        ("normal_001", "normal"): 16,
        ("tumor_001", "normal"): 16,
        ("tumor_001", "tumour"): 32,
    }
    assert np.abs(open_patch_set("set").read(np.arange(64)).mean(axis=(1, 2)) - PURPLE).max() < 8


def test_an_adaptive_sampler_works_with_a_model_that_has_its_roles(extract, tmp_path):
    attention = "--sampler", "attention", "--set", "sampler.grid_um=60"
    refused(extract(*attention), tmp_path, "--model")
    refused(extract(*attention, "--model", "model", "--patch-px", 64), tmp_path, "takes 32 px")
    assert extract(*attention, "--model", "model", "--set", "per_slide=2").status == 0
    assert counts()["tumor_001", "tumour"] == 2
    edit_card(tmp_path / "model", roles={})
    assert "lacks the role" in extract(*attention, "--model", "model", out="other").err


def test_a_corrupt_slide_is_left_out_whole_and_the_status_says_so(extract, tmp_path):
    corrupt_tile(tmp_path / "normal/normal_001.tif", 1, 1)
    done = extract(*SMALL)
    assert (done.status, "normal_001.tif" in done.err) == (1, True)
    assert counts() == {("tumor_001", "normal"): 75, ("tumor_001", "tumour"): 75}
    assert len(open_patch_set("set").read(np.arange(150))) == 150


def test_a_few_unreadable_patches_are_left_out_and_counted(extract, tmp_path):
    corrupt_tile(tmp_path / "normal/normal_001.tif", 1, 1)
    done = extract(*SMALL, "--sampler", "grid", "--set", "max_unreadable=0.2", slides="normal")
    assert "Left out 64 unreadable" in done.err
    assert counts() == {("normal_001", "normal"): 24**2 - 64}


def test_two_slides_of_one_name_are_refused(extract, tmp_path):
    shutil.copy("normal/normal_001.tif", "normal/tumor_001.tif")
    refused(extract(), tmp_path, "would share the name")
