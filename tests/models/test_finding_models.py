from fnmatch import fnmatch

import huggingface_hub
import pytest

from slidescout_contracts import ModelError


def test_a_hub_model_is_fetched_without_its_other_files(load, folder, monkeypatch):
    calls = []

    def snapshot_download(repository, revision, allow_patterns):
        calls.append((repository, revision, allow_patterns))
        return str(folder)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    assert load("hf:lab/colon@v2").card.classes == ["fat", "stroma", "tumor"]
    [(repository, revision, patterns)] = calls
    assert (repository, revision) == ("lab/colon", "v2")
    held = ["card.json", "model.onnx", "model.int8.onnx", "model.pt", "setup.py", "a/model.onnx"]
    assert [name for name in held if any(fnmatch(name, each) for each in patterns)] == held[:3]


def test_a_failed_download_gets_one_line(load, monkeypatch):
    def snapshot_download(*_, **__):
        raise ConnectionError("line one\nline two")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    with pytest.raises(ModelError, match=r"^hf:lab/colon: cannot be fetched .*HF_TOKEN\.$"):
        load("hf:lab/colon")


@pytest.mark.parametrize("name", ["hf:", "hf:colon", "hf:a/b/c"])
def test_a_malformed_hub_name_is_refused(load, name):
    with pytest.raises(ModelError, match="write it as hf:owner/repo"):
        load(name)


def test_a_missing_folder_and_a_bare_graph_each_get_their_remedy(load, folder):
    with pytest.raises(ModelError, match="no such model folder"):
        load(folder / "absent")
    with pytest.raises(ModelError, match="import-model"):
        load(folder / "model.onnx")
