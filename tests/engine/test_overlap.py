"""`share_overlap`, held against the same network run patch by patch."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from onnx import TensorProto
from onnx.helper import make_node
from scipy.ndimage import gaussian_filter

import slidescout
from slidescout.config.run import load_config
from slidescout.engine.looking import Microscope
from slidescout.engine.pipeline import Pipeline
from slidescout_contracts import GRAPH_FILES, ConfigError, ModelError, PluginError, Setup
from slidescout_contracts.hosting.guards import GuardedClassifier
from slidescout_contracts.quality import Condition
from slidescout_plugins.aggregators.lymph_node.settings import only_in, settings_behind
from slidescout_plugins.classifiers.export.to_fp16 import write_fp16
from tests.support.mock_gpu import machine  # noqa: F401
from tests.support.models import COLOURS, ROLES, colour_model, save_graph
from tests.support.runs import result
from tests.support.slides import corrupt_tile, texture, write_slide

PATCH, STRIDE = 64, 8
MEAN = make_node("GlobalAveragePool", ["features"], ["mean"])
FLATTEN = make_node("Flatten", ["mean"], ["flat"])


def unpadded_model(folder, middle=(MEAN, FLATTEN), batch="N"):
    """Without padding, a feature is the same in a patch and in a block around it."""
    rng = np.random.default_rng(0)
    constants = {
        "centre": np.reshape([195, 95, 175], (3, 1, 1)),
        "first": rng.normal(0, 0.01, (6, 3, 6, 6)),
        "second": rng.normal(0, 0.2, (5, 6, 3, 3)),
        "head": rng.normal(0, 1, (5, 3)),
    }
    nodes = [
        make_node("Transpose", ["patches"], ["ordered"], perm=[0, 3, 1, 2]),
        make_node("Cast", ["ordered"], ["pixels"], to=TensorProto.FLOAT),
        make_node("Sub", ["pixels", "centre"], ["centred"]),
        make_node("Conv", ["centred", "first"], ["edges"], strides=[4, 4]),
        make_node("Relu", ["edges"], ["active"]),
        make_node("Conv", ["active", "second"], ["features"], strides=[2, 2]),
        *middle,
        make_node("Gemm", ["flat", "head"], ["logits"]),
        make_node("Softmax", ["logits"], ["probabilities"]),
    ]
    colour_model(folder, COLOURS, ROLES, PATCH)
    save_graph(
        folder / "model.onnx",
        nodes,
        ("patches", TensorProto.UINT8, [batch, PATCH, PATCH, 3]),
        ("probabilities", TensorProto.FLOAT, [batch, 3]),
        {name: value.astype("f4") for name, value in constants.items()}
        | {"one_row": np.array([1, 5])},
    )
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return unpadded_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def model(folder):
    return slidescout.load_model(folder, device="cpu")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Two blocks wide, and out of focus at the left."""
    picture = texture(1500, 800, grain=2)
    picture[:, :300] = texture(300, 800, grain=24)
    return write_slide(tmp_path_factory.mktemp("slide") / "slide.tiff", picture)


def lattice(step, width=1480, height=760):
    return np.mgrid[-step:width:step, 0:height:step].reshape(2, -1).T


def both_ways(path, model, xy):
    """Patch by patch, then shared, and the share of patches that the blocks took."""
    real, taken = model.for_blocks(), []

    def predict(block, corners):
        taken.append(len(corners))
        return real.predict(block, corners)

    blocks = SimpleNamespace(block_px=real.block_px, predict=predict)
    with slidescout.open_slide(path) as slide:
        alone, shared = Microscope(slide, model)(xy), Microscope(slide, model, blocks=blocks)(xy)
    return alone, shared, sum(taken) / max(len(xy), 1)


def test_without_padding_sharing_is_exact_in_any_order_and_past_the_slides_edge(path, model):
    xy = np.random.default_rng(0).permutation(lattice(3 * STRIDE))
    (expected, conditions), (found, flags), in_blocks = both_ways(path, model, xy)
    assert in_blocks > 0.9
    assert expected.std(axis=0).max() > 0.02
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert set(conditions) == {Condition.CLEAR, Condition.BLURRED}
    np.testing.assert_array_equal(flags, conditions)


def test_a_patch_off_the_trunks_stride_is_nearer_the_truth_than_its_neighbour_on_it(model):
    block = gaussian_filter(texture(PATCH + 768, PATCH + 768, grain=40), (1, 1, 0))
    corners = np.random.default_rng(0).integers(0, 769, (200, 2))

    def alone(xy):
        return model.predict(np.stack([block[y : y + PATCH, x : x + PATCH] for x, y in xy]))

    snapped = alone(np.rint(corners / STRIDE).astype(int) * STRIDE) - alone(corners)
    blended = model.for_blocks().predict(block, corners) - alone(corners)
    assert np.abs(blended).mean() < np.abs(snapped).mean() / 3


def test_a_finer_slide_is_read_at_the_scale_of_its_patches(tmp_path, model):
    path = write_slide(tmp_path / "fine.tiff", texture(2100, 1200, grain=60), mpp=0.4)
    (expected, _), (found, _), in_blocks = both_ways(path, model, lattice(30, 2000, 900))
    assert in_blocks > 0.9
    assert np.abs(found - expected).max() < 0.1 * expected.std(axis=0).max()


@pytest.mark.parametrize("xy", [lattice(PATCH), lattice(16, 100, 100), lattice(16)[:0]])
def test_tiles_small_clusters_and_empty_rounds_go_patch_by_patch(path, model, xy):
    alone, shared, in_blocks = both_ways(path, model, xy)
    assert in_blocks == 0
    np.testing.assert_array_equal(shared[0], alone[0])


def test_a_corrupt_tile_costs_only_the_patches_on_it(tmp_path, model):
    path = write_slide(tmp_path / "damaged.tiff", texture(1500, 800))
    corrupt_tile(path, column=1, row=1)
    (expected, conditions), (found, flags), in_blocks = both_ways(path, model, lattice(24))
    assert 0.3 < in_blocks < 0.7
    assert (conditions == Condition.UNREADABLE).any()
    np.testing.assert_array_equal(flags, conditions)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def assert_shares_exactly(model, atol=1e-5):
    block, corners = texture(PATCH + 768, PATCH + 768), np.array([[0, 0], [768, 8], [40, 768]])
    expected = model.predict(np.stack([block[y : y + PATCH, x : x + PATCH] for x, y in corners]))
    np.testing.assert_allclose(model.for_blocks().predict(block, corners), expected, atol=atol)


def test_a_graph_exported_for_one_patch_at_a_time_shares_too(tmp_path):
    middle = [
        make_node("ReduceMean", ["features"], ["mean"], axes=[2, 3]),
        make_node("Reshape", ["mean", "one_row"], ["flat"]),
    ]
    assert_shares_exactly(slidescout.load_model(unpadded_model(tmp_path, middle, 1), device="cpu"))


def test_a_head_that_asks_the_input_for_the_batch_size_shares_too(tmp_path):
    middle = [
        MEAN,
        make_node("Shape", ["patches"], ["count"], end=1),
        make_node("Constant", [], ["channels"], value_ints=[5]),
        make_node("Concat", ["count", "channels"], ["rows"], axis=0),
        make_node("Reshape", ["mean", "rows"], ["flat"]),
    ]
    assert_shares_exactly(slidescout.load_model(unpadded_model(tmp_path, middle), device="cpu"))


def test_a_gpu_runs_fp16_blocks_of_one_shape(tmp_path, machine):  # noqa: F811
    write_fp16(unpadded_model(tmp_path) / "model.onnx", tmp_path / GRAPH_FILES["fp16"])
    model = slidescout.load_model(tmp_path, device="cuda", precision="fp16")
    machine.shapes.clear()
    assert_shares_exactly(model, atol=5e-3)
    assert set(machine.shapes) == {(model.runtime.batch_size, 3), ((768 // STRIDE + 1) ** 2, 3)}


def test_the_starters_int8_graph_gives_an_even_colour_one_answer_inside_a_block():
    blocks = slidescout.load_model("crc-starter", device="cpu", precision="int8").for_blocks()
    block = np.full((blocks.block_px, blocks.block_px, 3), 243, np.uint8)
    found = blocks.predict(block, np.array([[300, 300], [411, 377]]))
    np.testing.assert_allclose(found[0], found[1], atol=1e-5)
    assert found[0].argmax() == 3  # empty


SQUEEZE_AND_EXCITE = [
    make_node("GlobalAveragePool", ["features"], ["gate"]),
    make_node("Mul", ["features", "gate"], ["gated"]),
    make_node("GlobalAveragePool", ["gated"], ["mean"]),
    FLATTEN,
]
MAXIMUM = [make_node("GlobalMaxPool", ["features"], ["mean"]), FLATTEN]


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (partial(unpadded_model, middle=SQUEEZE_AND_EXCITE), "its Mul goes round a mean"),
        (partial(unpadded_model, middle=MAXIMUM), "it has a GlobalMaxPool before"),
        (partial(colour_model, colours=COLOURS, roles=ROLES), "does not average each channel"),
    ],
)
def test_another_kind_of_graph_is_refused_before_a_slide_is_opened(tmp_path, build, cause):
    with pytest.raises(ModelError, match=f"model.onnx: cannot share .*{cause}.*share_overlap"):
        slidescout.analyse(tmp_path / "absent.svs", model=build(tmp_path), share_overlap=True)


def test_a_classifier_without_the_protocol_is_refused_by_name(folder):
    with pytest.raises(ConfigError, match="classifier 'cascade' cannot share"):
        slidescout.analyse("absent.svs", model=folder, classifier="cascade", share_overlap=True)


def test_a_plugin_whose_blocks_give_too_few_rows_is_named(model):
    blocks = SimpleNamespace(block_px=200, predict=lambda block, corners: np.ones((1, 3)) / 3)
    plugin = SimpleNamespace(card=model.card, runtime=model.runtime, for_blocks=lambda: blocks)
    with pytest.raises(PluginError, match=r"classifier 'theirs' gave probabilities \[1, 3\]"):
        GuardedClassifier("theirs", plugin).for_blocks().predict(None, np.zeros((2, 2)))


def test_stored_predictions_serve_only_the_way_that_made_them(tmp_path, path, folder):
    settings = {"sampler": {"name": "grid", "stride": 0.5}, "aggregators": ["heatmap"]}
    run = partial(slidescout.analyse, path, model=folder, out=tmp_path, overwrite=True, **settings)
    first = run(share_overlap=True)
    assert result(tmp_path / "slide")["provenance"]["config"]["share_overlap"] is True
    assert "sharing work" in (tmp_path / "slide" / "report.html").read_text("utf-8")
    assert run(share_overlap=True).replay.reused == len(first.observations) > 0
    assert run().replay.reused == 0
    assert result(tmp_path / "slide")["provenance"]["config"]["share_overlap"] is False


def test_a_forests_settings_tell_the_two_ways_apart(folder):
    def settings(shared):
        pipeline = Pipeline(load_config("lymph-node", {"model": folder, "share_overlap": shared}))
        model = pipeline.model
        return settings_behind(Setup(model.card, model.runtime, pipeline.provenance.config))

    assert only_in(settings(True), settings(False)) == "share_overlap=True"
