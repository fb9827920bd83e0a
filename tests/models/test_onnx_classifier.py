import hashlib
import os
import subprocess
import sys

import numpy as np
import onnx
import pytest
from scipy.special import softmax

from slidescout_contracts import ModelError
from slidescout_contracts.system import usable_cores
from slidescout_plugins.classifiers.runtimes.sessions import cpu_session
from tests.support.models import COLOURS, add_graph, edit_card


def by_arithmetic(patches):
    offsets = patches.mean(axis=(1, 2))[:, None] - np.array(list(COLOURS.values()))
    return softmax(-(offsets**2).sum(axis=2) / 100, axis=1)


def edit_graph(folder, change, **save):
    model = onnx.load(folder / "model.onnx", load_external_data=False)
    change(model.graph)
    onnx.save(model, folder / "model.onnx", **save)


@pytest.mark.parametrize("count", [0, 1, 4, 11])
def test_any_number_of_patches_is_classified(load, folder, patches, count):
    found = load(folder, batch_size=4).predict(patches[:count])
    assert (found.dtype, found.shape) == (np.float32, (count, 3))
    np.testing.assert_allclose(found, by_arithmetic(patches[:count]), atol=1e-3)


def test_a_view_with_gaps_is_classified_like_a_copy(load, folder, patches):
    view = patches[::2, :, :, ::-1]
    np.testing.assert_allclose(load(folder).predict(view), by_arithmetic(view), atol=1e-3)


def test_a_graph_with_a_fixed_batch_size_takes_any_number(load, folder, patches):
    edit_graph(folder, lambda g: setattr(g.input[0].type.tensor_type.shape.dim[0], "dim_value", 4))
    np.testing.assert_allclose(load(folder).predict(patches), by_arithmetic(patches), atol=1e-3)


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        (np.zeros((1, 32, 32, 3), np.float32), "float32"),
        (np.zeros((32, 32, 3), np.uint8), r"\[32, 32, 3\]"),
        (np.zeros((1, 3, 32, 32), np.uint8), r"\[1, 3, 32, 32\]"),
        (np.zeros((1, 32, 32, 4), np.uint8), r"\[1, 32, 32, 4\]"),
        ([], "a list"),
    ],
)
def test_other_arrays_are_refused(load, folder, wrong, named):
    with pytest.raises(ModelError, match=f"uint8 RGB patches .* given .*{named}"):
        load(folder).predict(wrong)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"patch_px": 224}, "32 x 32 px, but the card's patch_px is 224"),
        ({"classes": ["stroma", "tumor"]}, "gives 3 classes, but the card lists 2"),
        ({"roles": {"tumour": ["cancer"]}}, "role 'tumour'"),
        ({"format": 2}, "format"),
    ],
)
def test_a_card_that_contradicts_its_graph_is_named(load, folder, change, message):
    edit_card(folder, **change)
    with pytest.raises(ModelError, match=message) as refusal:
        load(folder)
    assert str(folder) in str(refusal.value)


def test_a_graph_that_gives_logits_is_refused(load, folder):
    edit_graph(folder, lambda graph: setattr(graph.node[-1], "op_type", "Identity"))
    with pytest.raises(ModelError, match=r"not probabilities.*import-model"):
        load(folder)


def test_a_graph_that_takes_floats_is_refused(load, folder):
    edit_graph(folder, lambda graph: setattr(graph.input[0].type.tensor_type, "elem_type", 1))
    with pytest.raises(ModelError, match=r"not uint8.*import-model"):
        load(folder)


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs", b"\x08location\xff\xff"])
def test_a_broken_graph_gets_one_line(load, folder, content, capfd):
    (folder / "model.onnx").write_bytes(content)
    with pytest.raises(ModelError, match=r"model\.onnx: .*again\.$"):
        load(folder)
    assert capfd.readouterr() == ("", "")


def test_auto_takes_int8_on_a_cpu_when_the_card_trusts_it(load, folder):
    add_graph(folder, "fp16")
    assert load(folder).runtime.precision == "fp32"
    add_graph(folder, "int8", agreement=0.98, accuracy_change=-0.01)
    assert load(folder).runtime.precision == "int8"


@pytest.mark.parametrize(
    "flaw",
    [
        {"agreement": 0.979},
        {"accuracy_change": -0.011},
        {"recall_change": {"tumour": -0.02, "stroma": 0}},
        {"recall_change": {"stroma": 0}},
    ],
)
def test_a_graph_that_failed_its_check_runs_only_when_asked_for(load, folder, flaw):
    add_graph(folder, "int8", **flaw)
    assert load(folder).runtime.precision == "fp32"
    asked = load(folder, precision="int8").runtime
    assert asked.precision == "int8"
    assert "does not record" in asked.notes[0]


def test_auto_passes_over_a_graph_that_proved_slower(load, folder):
    add_graph(folder, "int8", slower=True)
    assert load(folder).runtime.precision == "fp32"


def test_a_missing_graph_is_an_error_only_when_asked_for(load, folder):
    add_graph(folder, "int8")
    (folder / "model.int8.onnx").unlink()
    assert load(folder).runtime.precision == "fp32"
    with pytest.raises(ModelError, match=r"model\.int8\.onnx: the model has no int8 graph"):
        load(folder, precision="int8")


def keep_weights_apart(folder):
    edit_graph(folder, id, save_as_external_data=True, location="weights.bin", size_threshold=0)


def test_external_data_beside_the_graph_is_used_and_digested(load, folder, patches):
    keep_weights_apart(folder)
    model = load(folder)
    np.testing.assert_allclose(model.predict(patches), by_arithmetic(patches), atol=1e-3)
    content = (folder / "model.onnx").read_bytes() + (folder / "weights.bin").read_bytes()
    assert model.runtime.digest == hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_external_data_outside_the_folder_is_refused(load, folder, way):
    keep_weights_apart(folder)
    outside = (folder / "weights.bin").rename(folder.parent / "weights.bin")
    (folder / "link.bin").symlink_to(outside)
    location = {"relative": "../weights.bin", "absolute": str(outside), "link": "link.bin"}[way]
    model = onnx.load(folder / "model.onnx", load_external_data=False)
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = location
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(ModelError, match="outside the model's folder"):
        load(folder)


def test_threads_follow_the_usable_cores_and_do_not_spin(folder):
    options = cpu_session(folder / "model.onnx").get_session_options()
    assert options.intra_op_num_threads == usable_cores()
    assert options.get_session_config_entry("session.intra_op.allow_spinning") == "0"


def test_loading_turns_telemetry_off_first_and_never_imports_torch(folder):
    script = """
import os, sys
from slidescout.models import PluginHost
from slidescout.registry import Registry

class Watch:
    def find_spec(self, name, *_):
        assert name != "onnxruntime" or os.environ["ORT_DISABLE_TELEMETRY"] == "1"

sys.meta_path.insert(0, Watch())
PluginHost(Registry.installed()).load_model(sys.argv[1])
print(sorted({"onnxruntime", "onnx", "torch"} & set(sys.modules)))
"""
    environment = {key: value for key, value in os.environ.items() if "TELEMETRY" not in key}
    done = subprocess.run(
        [sys.executable, "-c", script, folder], env=environment, capture_output=True, text=True
    )
    assert (done.stdout, done.returncode) == ("['onnxruntime']\n", 0)
