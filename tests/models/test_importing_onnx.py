import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator
from scipy.special import expit, softmax

from slidescout_contracts import ModelCard
from slidescout_plugins.classifiers.importers.calibration import samples_for
from tests.support.models import COLOURS, normalised, save_graph
from tests.support.training import coloured_patches

MEAN, STD = (0.7, 0.5, 0.6), (0.2, 0.25, 0.3)
SCALING = ["--mean", "0.7,0.5,0.6", "--std", "0.2,0.25,0.3"]
DESCRIBED = ["--classes", "fat,stroma,tumor", "--mpp", 0.5, *SCALING]


def plain_graph(path, *, outputs=3, last="Identity", batch="N", rows=-1, nhwc=False, **save):
    """A small convolutional network, fitted to tell the synthetic classes apart."""
    random = np.random.default_rng(0)
    kernels = random.normal(0, 0.2, (8, 3, 3, 3)).astype("f4")
    colours = normalised(np.array(list(COLOURS.values()))[:, None, None], MEAN, STD)[..., 0, 0]
    dense = 3 * np.linalg.pinv(np.maximum(colours @ kernels.sum(axis=(2, 3)).T + 0.5, 0))
    order, shape = ((0, 3, 1, 2), [32, 32, 3]) if nhwc else ((0, 1, 2, 3), [3, 32, 32])
    return save_graph(
        path,
        [
            helper.make_node("Transpose", ["x"], ["t"], perm=order),
            helper.make_node("Conv", ["t", "kernels", "bias"], ["c"], strides=[2, 2]),
            helper.make_node("Relu", ["c"], ["r"]),
            helper.make_node("GlobalAveragePool", ["r"], ["p"]),
            helper.make_node("Reshape", ["p", "shape"], ["f"]),
            helper.make_node("MatMul", ["f", "dense"], ["m"], doc_string="/home/someone/net.py"),
            helper.make_node(last, ["m"], ["y"]),
        ],
        ("x", TensorProto.FLOAT, [batch, *shape]),
        ("y", TensorProto.FLOAT, [batch, outputs]),
        {
            "kernels": kernels,
            "bias": np.full(8, 0.5, "f4"),
            "shape": np.array([rows, 8]),
            "dense": dense[:, :outputs].astype("f4"),
        },
        **save,
    )


@pytest.fixture(scope="module")
def logits(tmp_path_factory, patches):
    """From onnx's own reference runtime."""
    graph = onnx.load(plain_graph(tmp_path_factory.mktemp("plain") / "a.onnx"))
    return ReferenceEvaluator(graph).run(None, {"x": normalised(patches, MEAN, STD)})[0]


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"last": "Softmax"},
        {"last": "LogSoftmax"},
        {"nhwc": True},
        {"batch": 1},
        {"batch": 1, "rows": 1},
        {"batch": 4, "rows": 4},
        {"save_as_external_data": True, "size_threshold": 64},
    ],
    ids=str,
)
def test_every_form_of_a_graph_gives_its_probabilities(cli, load, tmp_path, patches, logits, form):
    source = plain_graph(tmp_path / "Net.ONNX", format="protobuf", **form)
    done = cli("import-model", source, "--out", tmp_path / "out", *DESCRIBED)
    assert (done.status, done.err) == (0, "")
    model = load(tmp_path / "out")
    np.testing.assert_allclose(model.predict(patches), softmax(logits, axis=1), atol=1e-4)
    assert (model.card.patch_px, model.card.mpp) == (32, 0.5)
    assert model.card.roles == {"tumour": ["tumor"], "stroma": ["stroma"]}
    assert (model.runtime.batch_size <= 4) == ("rows" in form)
    assert b"someone" not in (tmp_path / "out" / "model.onnx").read_bytes()


@pytest.mark.parametrize("last", ["Identity", "Sigmoid"])
def test_a_lone_output_is_the_second_class(cli, load, tmp_path, patches, logits, last):
    source = plain_graph(tmp_path / "net.onnx", outputs=1, last=last)
    described = ["--classes", "no,yes", "--role", "tumour=yes", "--mpp", 1, *SCALING]
    assert cli("import-model", source, "--out", tmp_path / "out", *described).status == 0
    model = load(tmp_path / "out")
    np.testing.assert_allclose(model.predict(patches)[:, 1], expit(logits[:, 0]), atol=1e-4)
    assert model.card.roles == {"tumour": ["yes"]}


@pytest.mark.parametrize("form", [{}, {"batch": 4, "rows": 4}], ids=str)
def test_calibration_adds_checked_graphs(cli, load, tmp_path, class_folders, form):
    source, out = plain_graph(tmp_path / "net.onnx", **form), tmp_path / "out"
    done = cli("import-model", source, "--out", out, *DESCRIBED, "--calibrate", class_folders)
    assert "int8: same class as fp32 on 100.0% of 45 patches" in done.out
    assert ModelCard.read(out).trusts("fp16")
    assert load(out).runtime.precision == "int8"
    for name, kind in (("int8", TensorProto.INT8), ("fp16", TensorProto.FLOAT16)):
        graph = onnx.load(out / f"model.{name}.onnx")
        onnx.checker.check_model(graph)
        assert kind in {each.data_type for each in graph.graph.initializer if len(each.dims) == 4}


def test_the_fp16_graph_rounds_neither_pixels_nor_probabilities(cli, tmp_path, class_folders):
    source, out = plain_graph(tmp_path / "net.onnx"), tmp_path / "out"
    cli("import-model", source, "--out", out, *DESCRIBED, "--calibrate", class_folders)
    nodes = onnx.load(out / "model.fp16.onnx").graph.node
    casts = [node.attribute[0].i for node in nodes if node.op_type == "Cast"]
    assert casts == [TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.FLOAT]


def test_extracted_classes_find_a_two_class_models_own_names():
    roles = {"tumour": ["Tumor"]}
    card = ModelCard(format=1, classes=["Tumor", "Other"], patch_px=32, mpp=0.5, roles=roles)
    data = coloured_patches()
    data.classes, data.labels = ["normal", "tumour"], data.labels % 2
    (fitted, _), _ = samples_for(card, data)
    assert fitted.classes == ["Other", "Tumor"]


def test_a_model_folder_can_be_calibrated_later(cli, load, tmp_path, class_folders):
    first, second, third = tmp_path / "first", tmp_path / "second", tmp_path / "third"
    cli("import-model", plain_graph(tmp_path / "net.onnx"), "--out", first, *DESCRIBED)
    cli("import-model", first, "--out", second, "--calibrate", class_folders)
    cli("import-model", second, "--out", third, "--role", "tumour=fat")
    precisions = [load(each).runtime.precision for each in (first, second, third)]
    assert precisions == ["fp32", "int8", "fp32"]


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--classes", "a,b,c", "--mpp", 0.5], "ImageNet's is --mean"),
        (["--classes", "a,b,c", *SCALING], "--mpp 0.5"),
        (["--mpp", 0.5, *SCALING], "--classes"),
        ([*DESCRIBED, "--classes", "a,b"], "gives 3 classes, but 2 are named"),
        ([*DESCRIBED, "--classes", "a,a,b"], "listed twice"),
        ([*DESCRIBED, "--patch-px", 224], "takes 32 x 32 px"),
        ([*DESCRIBED, "--std", "1,0,1"], "'std.1'"),
        ([*DESCRIBED, "--mean", "124,116,104"], "'mean.0'"),
        ([*DESCRIBED, "--role", "tumour=cancer"], "role 'tumour'"),
        ([*DESCRIBED, "--set", "colour=1"], "unknown setting 'colour'"),
        ([*DESCRIBED, "--classes", "a,b,c", "--calibrate", "DATA"], "has no class 'fat'"),
        ([*DESCRIBED, "--calibrate", "DATA", "--calibrate-mpp", 0.25], "8 µm wide"),
    ],
)
def test_a_wrong_description_gets_one_line(cli, tmp_path, class_folders, arguments, told):
    arguments = [class_folders if each == "DATA" else each for each in arguments]
    source = plain_graph(tmp_path / "net.onnx")
    done = cli("import-model", source, "--out", tmp_path / "out", *arguments)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert told in done.err
    assert list(tmp_path.iterdir()) == [source]


def test_pickles_and_used_folders_are_left_alone(cli, tmp_path, folder):
    (tmp_path / "net.pt").write_bytes(b"\x80\x04")
    assert "never opened" in cli("import-model", tmp_path / "net.pt", "--out", tmp_path / "o").err
    source = plain_graph(tmp_path / "net.onnx")
    assert "never overwritten" in cli("import-model", source, "--out", folder, *DESCRIBED).err
