import pytest

from slidescout.config.layers import parse_assignments
from slidescout.config.run import load_config
from slidescout_contracts import ConfigError

ALIAS_BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{i + 1}: &a{i + 1} {{<<: [{f'*a{i}, ' * 20}]}}\n" for i in range(8)
)


@pytest.fixture
def config_of(tmp_path):
    def load(text, *assignments, encoding="utf-8"):
        path = tmp_path / "mine.yaml"
        path.write_text(text, encoding)
        return load_config(path, *parse_assignments(assignments))

    return load


def test_one_line_swaps_the_model_and_keeps_the_recipe(config_of):
    assert config_of("model: mine") == load_config("colorectal").model_copy(
        update={"model": "mine"}
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(config_of, encoding):
    assert config_of("# µm\r\nseed: 3\r\n", encoding=encoding).seed == 3


def test_values_are_read_as_people_mean_them(config_of):
    config = config_of("seed: 010\nmodel: 2027-01-05\nannotation_groups: {1: tumour, no: ignore}")
    assert (config.seed, config.model) == (10, "2027-01-05")
    assert config.annotation_groups == {"1": "tumour", "no": "ignore"}


def test_an_alias_may_repeat_settings_and_change_one(config_of):
    config = config_of("aggregators: {a: &a {x: 1, y: 2}, b: {<<: *a, y: 3}}")
    assert config.aggregators["b"] == {"x": 1, "y": 3}


def test_set_wins_over_the_file_key_by_key(config_of):
    config = config_of("sampler: {name: attention, grid_um: 376}", "sampler.resampling_rounds=2")
    assert config.sampler.options == {"grid_um": 376, "resampling_rounds": 2}


def test_naming_another_plugin_drops_the_options_of_the_last(config_of):
    text = "sampler: {name: attention, grid_um: 376}"
    assert config_of(text, "sampler=grid", "sampler.stride=2").sampler.options == {"stride": 2}
    assert config_of(text, "sampler.name=grid").sampler.options == {}
    assert config_of(text, "sampler=attention").sampler.options == {"grid_um": 376}


def test_aggregators_are_tuned_switched_off_or_listed_afresh(config_of):
    tuned = config_of("", "aggregators.tsr.box_um=2000", "aggregators.heatmap=off").aggregators
    assert tuned["tsr"] == {"box_um": 2000}
    assert "heatmap" not in tuned
    assert list(config_of("aggregators: [heatmap]").aggregators) == ["heatmap"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("samplr: grid", "mine.yaml: unknown setting 'samplr'. Did you mean 'sampler'?"),
        ("seed: many", "'seed' is 'many'"),
        ("mpp: .nan", "'mpp' is nan"),
        ("recipe: colorectl", "Did you mean 'colorectal'?"),
        ("- a list", "holds no settings"),
        ("seed: [1", "not valid YAML"),
        ("seed: !!python/object/apply:os.getpid []", "the tag !!python/object/apply"),
        ("seed: !!bool 3", "the tag !!bool is not allowed"),
        ("seed: 1\nmpp: 1\nseed: 2", "line 3: 'seed' is set twice"),
        ("seed: 1:30", "'seed' is '1:30'"),
        ("[a]: 1", "a key must be a name"),
        ('mask: "C:\\0"', "line 1: a backslash"),
        ('model: "\\ud800"', "line 1: a backslash"),
        ("sampler: &a {name: *a}", "nested deeper than the limit of 20"),
        ("seed: " + "[" * 21 + "]" * 21, "nested deeper than the limit of 20"),
        ("seed:\n" + "- " * 5000, "nested deeper than the limit of 20"),
        (ALIAS_BOMB, "with its aliases written out, over the limit"),
        ("#" * 1_000_001, "over the limit of 1 MB"),
    ],
    ids=lambda value: value[:24],
)
def test_a_wrong_config_gets_one_line_with_its_cause(config_of, text, message):
    with pytest.raises(ConfigError) as error:
        config_of(text)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("recipe", ["colorectal-paper", "lymph-node"])
def test_a_recipe_without_weights_asks_for_a_model(recipe):
    with pytest.raises(ConfigError, match="--model"):
        load_config(recipe)
    assert load_config(recipe, {"model": "mine"}).model == "mine"


def test_the_environment_sets_the_default_device_and_a_named_one_wins(monkeypatch):
    monkeypatch.setenv("SLIDESCOUT_DEVICE", "cuda")
    assert load_config(None).device == "cuda"
    assert load_config(None, {"device": "auto"}).device == "auto"
    monkeypatch.setenv("SLIDESCOUT_DEVICE", "gpu")
    with pytest.raises(ConfigError, match="SLIDESCOUT_DEVICE is 'gpu'"):
        load_config(None)
