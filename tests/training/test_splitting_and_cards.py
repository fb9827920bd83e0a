from dataclasses import replace

import numpy as np
import pytest

from slidescout_contracts import ConfigError, DataError
from slidescout_plugins.classifiers.training.batches import ReadAhead, in_batches
from slidescout_plugins.classifiers.training.carding import draft_card, guess_roles
from slidescout_plugins.classifiers.training.options import TrainingOptions
from slidescout_plugins.classifiers.training.resizing import ResizedPatchSet
from slidescout_plugins.classifiers.training.splitting import split_patches
from slidescout_plugins.classifiers.training.tally import Tally
from tests.support.training import coloured_patches


def plan(patches, seed=0, **settings):
    options = TrainingOptions(arch="tiny", **settings)
    split = split_patches(patches, options, seed)
    return split, draft_card(patches, split, options)


@pytest.mark.parametrize("seed", range(3))
def test_every_slide_falls_on_exactly_one_side(seed):
    patches = coloured_patches(slides=11)
    split, card = plan(patches, seed, held_out=["slide3"])
    sides = [set(patches.groups[each]) for each in (split.training, split.validation)]
    assert [len(side) for side in sides] == [8, 2]
    assert sides[0] | sides[1] == set(patches.groups) - {"slide3"}
    assert set(patches.groups[split.held_out]) == {"slide3"}
    assert card.limits == []


@pytest.mark.parametrize("seed", range(5))
def test_the_only_slide_with_a_class_is_trained_on(seed):
    patches = coloured_patches(slides=2)
    patches.labels[(patches.labels == 2) & (patches.groups == "slide0")] = 0
    split, card = plan(patches, seed)
    assert set(patches.groups[split.training]) == {"slide1"}
    assert card.limits == ["There were no validation patches of: glass."]


def test_patches_of_unknown_origin_do_not_undo_the_split_of_the_rest():
    patches = coloured_patches(slides=6)
    patches.groups[patches.groups == "slide5"] = ""
    split, card = plan(patches)
    assert set(patches.groups[split.training]) & set(patches.groups[split.validation]) == {""}
    assert "12 patches of 1 patient or slide and 3 of unknown origin" in card.split
    assert "12 of its patches are from, so the scores may be optimistic" in card.limits[0]


def test_slides_that_cannot_be_split_are_refused_rather_than_leaked():
    patches = coloured_patches()
    patches.groups = np.array(patches.classes)[patches.labels]
    with pytest.raises(DataError, match="split_by=patch"):
        plan(patches)


@pytest.mark.parametrize("groups", [None, np.full(60, "slide0")])
def test_without_slides_to_split_by_the_card_says_its_scores_may_be_optimistic(groups):
    patches = replace(coloured_patches(), groups=groups)
    split, card = plan(patches)
    assert np.bincount(patches.labels[split.validation]).tolist() == [4, 4, 4]
    assert "may be optimistic" in card.limits[0]


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"held_out": ["slide9"]}, DataError, "'held_out' names 'slide9'"),
        ({"held_out": ["slide1"], "validation": ["slide1"]}, ConfigError, "'slide1' is in both"),
        ({"validation": [f"slide{n}" for n in range(5)]}, DataError, "class 'STR' has no patch"),
        ({"roles": {"tumour": ["tumor"]}}, ConfigError, "'tumor', which is no class"),
        ({"glass_class": "empty"}, ConfigError, "'empty', which is no class"),
    ],
)
def test_a_wrong_name_is_named(settings, error, message):
    with pytest.raises(error, match=message):
        plan(coloured_patches(), **settings)


@pytest.mark.parametrize(
    ("classes", "roles"),
    [
        (["ADI", "MUS", "STR", "TUM"], {"tumour": ["TUM"], "stroma": ["STR"]}),
        (
            ["01_TUMOR", "02_STROMA", "03_COMPLEX"],
            {"tumour": ["01_TUMOR"], "stroma": ["02_STROMA"]},
        ),
        (["non-tumour", "no_tumor", "Tumour"], {"tumour": ["Tumour"]}),
        (["a", "b"], {}),
    ],
)
def test_roles_are_found_by_whole_class_names(classes, roles):
    assert guess_roles(classes) == roles


def test_resizing_rescales_the_cards_mpp():
    patches = ResizedPatchSet(coloured_patches(side=32), 64)
    _, card = plan(patches)
    assert (card.patch_px, card.mpp) == (64, 0.25)
    assert patches.read(np.arange(2)).shape == (2, 64, 64, 3)


@pytest.mark.parametrize(("count", "sizes"), [(33, [17, 16]), (64, [32, 32]), (1, [1])])
def test_batches_are_even(count, sizes):
    assert [len(batch) for batch in in_batches(np.arange(count), 32)] == sizes


def test_only_a_few_batches_are_read_ahead_and_they_come_in_order():
    asked = []

    def read(batch):
        asked.append(batch)
        return batch

    batches = ReadAhead(read)(range(1000))
    assert next(batches) == (0, 0)
    assert len(asked) <= 17
    assert [pixels for _, pixels in batches] == list(range(1, 1000))


def test_scores_agree_with_scikit_learn():
    from sklearn import metrics

    random = np.random.default_rng(0)
    labels, probabilities = random.integers(3, size=50), random.dirichlet([1, 1, 1], 50)
    tally = Tally("abc")
    tally.add(labels[:7], probabilities[:7])
    tally.add(labels[7:], probabilities[7:])
    scores, called = tally.scores(), probabilities.argmax(axis=1)
    assert scores["loss"] == pytest.approx(metrics.log_loss(labels, probabilities))
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(labels, called))
    assert scores["mean_recall"] == pytest.approx(metrics.balanced_accuracy_score(labels, called))
    assert scores["confusion"] == metrics.confusion_matrix(labels, called).tolist()
