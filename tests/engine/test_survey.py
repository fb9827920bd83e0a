import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slidescout_contracts import PluginError, Proposal
from slidescout_contracts.hosting.survey import Survey
from tests.support.scenes import CARD, OTHER, SIDE, TUMOUR, look_at, scene_of

LAYOUT = np.array([[OTHER, TUMOUR, OTHER, OTHER]] * 4)


def survey_of(look=None):
    return Survey(scene_of(LAYOUT), CARD.classes, CARD.roles, look or look_at(LAYOUT))


def tiles(*cells):
    return np.array(cells, np.int64).reshape(-1, 2) * SIDE


def test_rows_carry_their_round_purpose_and_weight():
    survey = survey_of()
    survey.classify(Proposal(tiles((0, 0), (1, 0)), "first", 4))
    survey.classify(Proposal(tiles(), "nothing", 1))
    survey.classify(Proposal(tiles((1, 1)), "a longer word", np.array([0.5])))

    seen = survey.observations
    assert seen.round.tolist() == [0, 0, 2]
    assert seen.purpose.tolist() == ["first", "first", "a longer word"]
    assert seen.weight.tolist() == [4, 4, 0.5]
    assert seen.called("tumour").tolist() == [False, True, True]
    assert seen.rounds == 3


@given(st.lists(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))), max_size=4))
def test_no_place_is_classified_twice_and_no_weight_is_lost(rounds):
    looked = []

    def look(xy):
        looked.extend(map(tuple, xy // SIDE))
        return look_at(LAYOUT)(xy)

    survey = survey_of(look)
    for cells in rounds:
        answer = survey.classify(Proposal(tiles(*cells), "any", 1))
        assert set(map(tuple, answer.xy // SIDE)) == set(cells)

    assert sorted(looked) == sorted({cell for cells in rounds for cell in cells})
    assert survey.observations.weight.sum() == sum(map(len, rounds))


def test_a_round_can_take_over_the_weight_of_earlier_rows():
    survey = survey_of()
    survey.classify(Proposal(tiles((0, 0), (3, 3)), "coarse", 8))
    survey.classify(Proposal(tiles((0, 0), (1, 0)), "fine", 4, earlier_weights=np.array([0, 8])))
    assert survey.observations.weight.tolist() == [4, 8, 4]


def test_an_unreadable_patch_gets_no_row_and_is_tried_once():
    survey = survey_of(lambda xy: (look_at(LAYOUT)(xy)[0], xy[:, 0] > 0))
    for _ in range(2):
        answer = survey.classify(Proposal(tiles((0, 0), (1, 0)), "any", 1))
    assert answer.xy.tolist() == [[SIDE, 0]]
    assert survey.unreadable.tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("proposal", "cause"),
    [
        (Proposal(tiles((4, 0)), "any", 1), "off the slide"),
        (Proposal(np.array([[0.5, 0.5]]), "any", 1), "integer corners"),
        (Proposal(tiles((0, 0)), "any", np.nan), "finite"),
        (Proposal(tiles((0, 0)), "any", np.ones(2)), "1 weights"),
    ],
)
def test_a_proposal_that_breaks_the_contract_is_refused(proposal, cause):
    with pytest.raises(PluginError, match=cause):
        survey_of().classify(proposal)
