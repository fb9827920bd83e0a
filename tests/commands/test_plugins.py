import json
import subprocess
import sys


def test_plugins_lists_names_with_their_options(cli):
    listing = cli("plugins").out
    assert all(word in listing for word in ("Samplers", "attention", "grid_um=313", "onnx", "tsr"))


def test_plugins_gives_the_schema_of_one(cli):
    schemas = json.loads(cli("plugins", "grid", "--json").out)
    assert schemas["sampler"]["grid"]["properties"]["stride"]["default"] == 1
    assert schemas["sampler"]["grid"]["additionalProperties"] is False


def imported_by(code):
    report = "; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code + report], text=True).split())


def test_the_command_line_starts_without_the_numerical_libraries():
    assert not {"numpy", "pydantic"} & imported_by("import slidescout.cli.app as it; it.new_app()")


def test_the_first_worker_need_not_wait_for_the_parser():
    assert "typer" not in imported_by("import slidescout.cli.app")


def test_a_run_imports_neither_torch_nor_other_slow_libraries(painted):
    call = f"analyse({str(painted.slide)!r}, model={str(painted.model)!r})"
    modules = imported_by(f"import slidescout; slidescout.{call}")
    assert "onnxruntime" in modules
    assert not {"torch", "sklearn", "matplotlib", "huggingface_hub"} & modules
