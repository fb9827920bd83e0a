import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from slidescout_contracts import ConfigError
from slidescout_plugins.metrics.classification import accuracy, auc, bootstrap_interval, recall
from slidescout_plugins.metrics.verdict import VerdictMetric, VerdictOptions
from tests.support.cases import HandCase


def case(name, has_tumour, probability):
    label = None if probability is None else "tumour" if probability > 0.5 else "normal"
    return HandCase(
        name, {"forest": {"probability": probability, "label": label}}, None, has_tumour
    )


def score(*cases, **options):
    return VerdictMetric(VerdictOptions(**options)).score(cases)


@pytest.mark.parametrize(
    ("column", "published"),
    [("Method_I", 0.9156), ("Method_II_noise_only", 0.9421), ("Method_II_noise_norm", 0.9839)],
)
def test_auc_gives_the_values_that_the_fda_published(data, column, published):
    with (data / "camelyon16" / "fda_slide_scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    truth, scores = ([float(row[key]) for row in rows] for key in ("truth", column))
    assert auc(truth, scores) == pytest.approx(published, abs=5e-5)


def test_accuracy_and_recall_follow_from_the_papers_table_1():
    counts = [201, 0, 163, 7798]
    truth, calls = np.repeat([1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0], counts)
    assert accuracy(truth, calls) == pytest.approx(7999 / 8162)
    assert round(recall(truth, calls), 2) == 0.55  # Its Table 2, at the last epoch.


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30))
def test_auc_agrees_with_scikit_learn_on_ties(rows):
    truth, scores = zip((True, 2), (False, 3), *rows, strict=True)
    assert auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))


def test_the_bootstrap_interval_is_as_wide_as_the_binomial_one():
    truth, calls = np.ones(400, bool), np.arange(400) < 300
    half = 1.96 * math.sqrt(0.75 * 0.25 / 400)
    interval = bootstrap_interval(recall, truth, calls, np.random.default_rng(0))
    assert interval == pytest.approx((0.75 - half, 0.75 + half), abs=0.005)


def test_verdicts_are_scored_and_the_other_slides_are_named():
    scores = score(
        *(case(f"t{p}", True, p) for p in (0.9, 0.8, 0.3)),
        *(case(f"n{p}", False, p) for p in (0.6, 0.1)),
        case("unlabelled", None, 0.9),
        case("forestless", True, None),
    )
    expected = {"accuracy": 3 / 5, "recall": 2 / 3, "specificity": 1 / 2, "auc": 5 / 6}
    assert {key: scores.numbers[key] for key in expected} == pytest.approx(expected)
    assert scores.numbers["auc_low"] < 5 / 6 < scores.numbers["auc_high"]
    assert scores.tables["matrix"].rows == [["normal", 1, 1], ["tumour", 1, 2]]
    assert scores.curves["roc"].x == [0, 0, 0, 0.5, 0.5, 1]
    assert scores.left_out == {"unlabelled": "no label", "forestless": "no verdict"}


def test_one_class_alone_has_accuracy_but_no_auc():
    scores = score(case("a", False, 0.2), case("b", False, 0.7))
    assert scores.numbers["accuracy"] == 0.5
    assert math.isnan(scores.numbers["auc"])
    assert "no AUC" in scores.note
    assert not scores.curves


def test_of_two_verdicts_one_must_be_chosen():
    slide = case("a", True, 0.9)
    slide.results["other"] = {"probability": 0.1, "label": "normal"}
    with pytest.raises(ConfigError, match="forest and other"):
        score(slide)
    assert score(slide, result="other").numbers["recall"] == 0
