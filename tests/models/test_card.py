import json

import pytest

from slidescout_contracts import ModelCard, ModelError

CARD = {"format": 1, "classes": ["fat", "tumor"], "patch_px": 224, "mpp": 0.5}


def test_a_card_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "card.json").write_text(json.dumps(CARD, indent=1), "utf-8-sig", newline="\r\n")
    assert ModelCard.read(tmp_path) == ModelCard(**CARD)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mpp": 1e308}, "mpp: Input should be less than"),
        ({"mpp": 0.0005}, "mpp: Input should be greater than"),
        ({"patch_px": 4097}, "patch_px: Input should be less than"),
        ({"classes": [*map(str, range(1001))]}, "at most 1000 items"),
        ({"classes": ["fat", " "]}, "card: a class's name is blank"),
        ({"description": "a" * 10**7}, "over the limit of 10 MB"),
    ],
)
def test_a_card_past_a_limit_is_refused(tmp_path, change, cause):
    (tmp_path / "card.json").write_text(json.dumps(CARD | change))
    with pytest.raises(ModelError, match=rf"card\.json: .*{cause}"):
        ModelCard.read(tmp_path)
