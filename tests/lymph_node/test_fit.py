import json

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, recall_score, roc_auc_score

from slidescout.annotations.slide_labels import read_slide_labels
from slidescout.fitting.feature_set import read_feature_set
from slidescout.fitting.running import fit
from slidescout_contracts import DataError
from slidescout_plugins.aggregators.lymph_node.stored_forest import StoredForest

SIX = "slide,area,label\na,0.5,0\nb,0.25,0\nc,1,0\nd,7,1\ne,8.5,1\nf,9,1\n"
UNLABELLED = "slide,area\na,0.5\nb,0.25\nc,1\nd,7\ne,8.5\nf,9\n"
LABELS = "A.tif,Normal\nb,normal\nc,0\nD.svs,Tumor\ne,tumour\nf,1\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    def read(table, labels=None, column=None, test=None):
        listed = read_slide_labels(saved("labels.csv", labels)) if labels else {}
        tests = [saved("test.csv", test)] if test else []
        return read_feature_set([saved("a.csv", table)], tests, listed, column, print)

    return read


def with_column(table, heading, cells):
    lines = zip(table.splitlines(), [heading, *cells], strict=True)
    return "".join(f"{cell},{line}\n" for line, cell in lines)


@pytest.mark.parametrize(
    ("table", "labels", "column"),
    [
        (SIX, None, None),
        (SIX, None, "Label"),
        (SIX, LABELS, "label"),
        (SIX.replace("label", "Has mets"), None, "has mets"),
        (SIX.replace("1\ne", "\ne"), "d,tumour", "label"),
        (UNLABELLED, LABELS, None),
        (UNLABELLED.replace("slide", "Name").replace("a,0", "a.TIF,0"), LABELS, None),
        ("\ufeffTitle\n\n" + SIX.replace(",", ";").replace(".", ","), None, None),
        ("slide,area,label\nf,9,1\ne,8.5,1\nd,7,1\nc,1,0\nb,0.25,0\na,0.5,0", None, None),
    ],
)
def test_labels_come_from_a_file_a_column_or_both(read, table, labels, column):
    found = read(table, labels, column)
    assert found.features == ["area"]
    assert found.training.values.ravel().tolist() == [0.5, 0.25, 1, 7, 8.5, 9]
    assert found.training.has_tumour.tolist() == [False] * 3 + [True] * 3


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("", "013789"),
        ("Unnamed: 0", "013789"),
        ("Scan ID", "013789"),
        ("X", "123456"),
        ("shuffled", "312645"),
        ("Tumor", "001111"),
        ("y", "000111"),
        ("healthy", "222111"),
        ("site", "aaabbb"),
    ],
)
def test_a_label_or_a_row_number_is_never_a_feature(read, heading, cells):
    assert read(with_column(UNLABELLED, heading, cells), LABELS).features == ["area"]


def test_a_feature_of_whole_numbers_is_kept(read):
    assert read(with_column(SIX, "regions", "001132")).features == ["regions", "area"]


def test_the_labels_file_wins_over_a_column_that_was_not_asked_for(read):
    assert read(SIX, "a,tumour").training.has_tumour.tolist() == [1, 0, 0, 1, 1, 1]


def test_a_name_that_a_run_kept_from_being_a_formula_finds_its_label(read):
    assert "-a" in read(UNLABELLED.replace("\na,", "\n'-a,"), "-" + LABELS).training.names


def test_test_columns_are_matched_by_name(read):
    test = read(with_column(SIX, "regions", "001132"), test="name,area,label,regions\nz,4,1,5").test
    assert test.values.tolist() == [[5, 4]]


@pytest.mark.parametrize(
    ("table", "more", "cause"),
    [
        (SIX.replace(",1\n", ",0\n"), {}, "there are no tumour slides"),
        (SIX.replace(",0\n", ",1\n", 2), {}, "normal slides of one patient only"),
        (SIX + "g,3,", {}, "line 8: g has no label"),
        (SIX + "A.tif,3,0", {}, "line 8: A.tif is already in"),
        (SIX + ",3,0", {}, "line 8: this row names no slide"),
        (SIX + "g,,0", {}, "line 8: area is '', not a number"),
        (SIX.replace(",0\n", " mm,0\n").replace(",1\n", " mm,1\n"), {}, "area is '0.5 mm', not a"),
        (SIX + "g,1e39,0", {}, "line 8: area is too large"),
        (SIX, {"labels": "a,tumour", "column": "label"}, "disagree about a"),
        (SIX, {"column": "lable"}, "no label column 'lable'. Did you mean 'label'"),
        (SIX, {"test": "slide,area,label\nB.svs,1,0"}, "B.svs is already in"),
        (SIX, {"test": "slide,size,label\nz,1,0"}, "test.csv: has no column 'area'"),
        (SIX, {"test": "slide,area,label,settings\nz,1,0,stride=1"}, "settings are 'stride=1'"),
        (
            SIX,
            {"test": "slide,area,label\nz,1,0", "labels": "slide,patient\na,P1\nz,p1"},
            "patient p1 also has training slides",
        ),
        ("slide,label\na,0\nb,0\nc,1\nd,1", {}, "has no features"),
        ("slide,area\n", {}, "has no slides"),
    ],
)
def test_what_would_make_the_scores_wrong_is_refused(read, table, more, cause):
    with pytest.raises(DataError, match=cause):
        read(table, **more)


@pytest.mark.parametrize("known_by", ["s{slide},p{patient}", "patient_{patient}_node_{slide},"])
def test_cross_validation_keeps_a_patient_in_one_fold(saved, tmp_path, known_by):
    # Labels alternate along the one feature, so only a patient's own slides give theirs away.
    names = [known_by.format(slide=n, patient=n // 4) for n in range(80)]
    rows = [f"{name},{n // 4 * 1.5},{n // 4 % 2}" for n, name in enumerate(names)]
    table = saved("a.csv", "\n".join(["slide,patient,area,label", *rows]))
    scores = fit([table], tmp_path / "forest", {"trees": 10})
    assert scores["cross_validation"]["auc"] < 0.5
    assert "auc" not in scores


def test_test_slides_of_one_class_have_an_accuracy_and_no_auc(saved, tmp_path):
    test = saved("test.csv", "slide,area,label\ny,0.5,normal\nz,9,normal")
    scores = fit([saved("a.csv", SIX)], tmp_path / "forest", {"trees": 20}, test=[test])
    assert (scores["auc"], scores["accuracy"], scores["recall"]) == (None, 0.5, None)


def test_the_stored_forest_splits_between_neighbouring_floats(saved, tmp_path):
    # Halfway between these two rounds to the upper one, in float32.
    low, high = 1024 + 2**-13, 1024 + 2**-12
    rows = [f"s{n},{(low, high)[n % 2]},{n % 2}" for n in range(40)]
    fit([saved("a.csv", "\n".join(["slide,area,label", *rows]))], tmp_path / "forest", {"trees": 5})
    found = StoredForest(tmp_path / "forest").probabilities(np.float32([[low], [high]]))
    assert found.tolist() == [0, 1]


def test_a_folder_in_use_is_never_overwritten(cli, saved, tmp_path):
    finished = cli("fit", saved("a.csv", SIX), "--out", tmp_path)
    assert (finished.status, "never overwritten" in finished.err) == (2, True)


def fda_arguments(data):
    folder = data / "camelyon16/fda_features"
    return [
        *(folder / "normal.csv", folder / "tumor.csv", "--label-column", "tumor"),
        *("--labels", data / "camelyon16/reference.csv", "--test", folder / "test.csv"),
    ]


def test_the_stored_forest_predicts_and_scores_as_scikit_learn_does(cli, data, tmp_path):
    assert cli("fit", *fda_arguments(data), "--out", tmp_path, "--set", "trees=40").status == 0

    normal, tumour, test = (
        np.loadtxt(path, np.float32, delimiter=",", skiprows=1, usecols=range(3, 33))
        for name in ("normal", "tumor", "test")
        for path in [data / f"camelyon16/fda_features/{name}.csv"]
    )
    forest = RandomForestClassifier(40, random_state=0)
    forest.fit([*normal, *tumour], [0] * len(normal) + [1] * len(tumour))
    expected, calls = forest.predict_proba(test)[:, 1], forest.predict(test)
    assert StoredForest(tmp_path).probabilities(test) == pytest.approx(expected, abs=1e-9)

    truth = np.loadtxt(data / "camelyon16/reference.csv", str, delimiter=",")[:, 1] == "Tumor"
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert [scores["auc"], scores["accuracy"], scores["recall"]] == pytest.approx(
        [roc_auc_score(truth, expected), accuracy_score(truth, calls), recall_score(truth, calls)]
    )
    assert list(scores["importances"].values()) == sorted(forest.feature_importances_)[::-1]


@pytest.mark.slow
def test_the_forest_matches_the_fda_s_auc_on_their_features(cli, data, tmp_path):
    for seed in range(10):
        cli("fit", *fda_arguments(data), "--out", tmp_path / str(seed), "--seed", seed)
    aucs = [json.loads(path.read_text())["auc"] for path in tmp_path.glob("*/scores.json")]
    assert len(aucs) == 10
    assert np.mean(aucs) >= 0.915
