"""The network, on synthetic cohorts whose true ratio is that of the tumour and not of the wall."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import onnx
import pytest

import slidescout
from slidescout.fitting.from_runs import fit_to_runs
from slidescout.models import PluginHost
from slidescout.registry import Registry
from slidescout_contracts import ModelError
from slidescout_contracts.training import TrainingJob
from slidescout_plugins.aggregators.tsr.network import box_counts
from tests.support.models import colour_model
from tests.support.paper import paper, tsr_of
from tests.support.scenes import GLASS, MPP, OTHER, SIDE, STROMA, TUMOUR, disc, tumour_in
from tests.support.slides import write_slide

pytest.importorskip("torch")

SHAPE = (48, 48)


def specimen(seed):
    """A tumour, a bowel wall of stroma beside it, and the stroma fraction of the tumour."""
    rng = np.random.default_rng(seed)
    tumour = disc(SHAPE, rng.uniform(12, 18, 2), rng.uniform(9, 12))
    layout = tumour_in(tumour, rng.uniform(0.1, 0.7), seed)
    layout[-rng.integers(2, 14) :] = STROMA
    return np.rot90(layout, seed), float((layout[tumour] == STROMA).mean())


def case(seed):
    layout, truth = specimen(seed)
    findings = paper(layout, aggregators=[], seed=seed)
    return SimpleNamespace(
        name=f"slide{seed}",
        geometry=findings.scene.geometry,
        observations=findings.observations,
        annotations=None,
        stroma_fraction=truth,
    )


def train(cases, out, **options):
    host = PluginHost(Registry.installed())
    trainer = host.create("trainer", "tsr_network", options)
    trainer.train(TrainingJob(cases, out, "cpu", 0, host, lambda line: None))
    return out


@pytest.fixture(scope="module")
def cohort():
    return [case(seed) for seed in range(25)]


@pytest.fixture(scope="module")
def network(cohort, tmp_path_factory):
    return train(cohort, tmp_path_factory.mktemp("tsr") / "network", epochs=20)


def estimate(layout, network, **settings):
    return tsr_of(paper(layout, aggregators={"tsr": {"network": network}}, **settings))["network"]


def test_the_network_sees_each_boxs_share_of_each_class():
    layout = np.array([[TUMOUR, TUMOUR, OTHER, GLASS], [STROMA, TUMOUR, OTHER, OTHER]])
    findings = paper(np.pad(layout, ((2, 0), (4, 0)), constant_values=GLASS), sampler="grid")
    classes, seen = ["tumour", "stroma", "other"], findings.observations
    counts = box_counts(findings.scene.geometry, seen, classes, 2 * SIDE * MPP)
    assert counts.values == pytest.approx(np.array([[[0.75, 0.25, 0], [0, 0, 0.75]]]))
    assert counts.origin == pytest.approx((4 * SIDE, 2 * SIDE))


def test_it_learns_to_leave_the_bowel_wall_out_on_unseen_slides(network):
    layouts, truths = zip(*map(specimen, range(100, 110)), strict=True)
    found = [estimate(layout, network)["stroma_fraction"] for layout in layouts]
    plain = [(each == STROMA).sum() / (each >= STROMA).sum() for each in layouts]
    learnt, unlearnt = np.sqrt(np.mean(np.subtract([found, plain], truths) ** 2, axis=1))
    assert learnt < unlearnt / 2


def test_the_onnx_graph_has_four_layers_and_repeats_torchs_scores(cohort, network):
    operators = [node.op_type for node in onnx.load(network / "network.onnx").graph.node]
    assert operators.count("Conv") == 4
    card = json.loads((network / "network.json").read_text())
    assert card["format"] == 1
    in_torch = sum(
        card["scores"][f"{part}_slides"] * card["scores"][f"{part}_rmse"] ** 2
        for part in ("training", "validation")
    )
    errors = [
        estimate(specimen(seed)[0], network, seed=seed)["stroma_fraction"] - each.stroma_fraction
        for seed, each in enumerate(cohort)
    ]
    assert np.sum(np.square(errors)) == pytest.approx(in_torch, rel=1e-3)


def test_the_same_seed_trains_the_same_network(cohort, tmp_path):
    first, second = (train(cohort[:5], tmp_path / name, epochs=2) for name in "ab")
    assert (first / "network.onnx").read_bytes() == (second / "network.onnx").read_bytes()


@pytest.mark.parametrize("everywhere", [STROMA, GLASS])
def test_without_tumour_the_network_gives_null(network, everywhere):
    assert estimate(np.full((20, 20), everywhere), network)["stroma_fraction"] is None


def test_it_runs_without_torch(network):
    script = (
        "import sys, numpy as np; from tests.support.paper import paper, tsr_of;"
        "found = paper(np.full((9, 9), 2), aggregators={'tsr': {'network': sys.argv[1]}});"
        "print(tsr_of(found)['network']['stroma_fraction'], 'torch' in sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script, network], capture_output=True, text=True)
    assert ran.stdout.split() == ["0.0", "False"], ran.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "that this version of slidescout can read"),
        ({"classes": ["stroma", "tumour"]}, "does not fit"),
        ({"classes": ["fat", "stroma", "tumour"]}, "other classes or roles"),
    ],
)
def test_a_network_that_does_not_fit_is_refused(network, tmp_path, change, message):
    card = shutil.copytree(network, tmp_path / "copy") / "network.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        estimate(specimen(0)[0], card.parent)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Five synthetic slides, whose left `number + 1` tenths are stroma, and their run."""
    root = tmp_path_factory.mktemp("stored")
    colours = {"stroma": (230, 150, 190), "tumor": (120, 60, 150)}
    model = colour_model(
        root / "model", colours, {"tumour": ["tumor"], "stroma": ["stroma"]}, mpp=4
    )
    for number in range(5):
        image = np.full((320, 320, 3), colours["tumor"], np.uint8)
        image[:, : 32 * (number + 1)] = colours["stroma"]
        slide = write_slide(root / f"s{number}.tiff", image, mpp=4)
        settings = {"model": model, "mpp": 4, "sampler": "grid", "aggregators": []}
        slidescout.analyse(slide, out=root / "run", **settings)
    rows = [f"s{number}.tiff;0,{9 - number}" for number in range(5)]
    (root / "ratios.csv").write_text("\n".join(["Slide;Tumor fraction", *rows]))
    return root


def test_fit_tsr_trains_on_a_stored_run_and_a_table(cli, stored, tmp_path):
    out = tmp_path / "network"
    arguments = "fit-tsr", stored / "run", "--ratios", stored / "ratios.csv", "--out", out
    finished = cli(*arguments, "--set", "epochs=1")
    assert finished.status == 0, finished.err
    scores = json.loads((out / "network.json").read_text())["scores"]
    assert (scores["training_slides"], scores["validation_slides"]) == (4, 1)
    assert scores["validation_rmse_untrained"] == pytest.approx(0, abs=1e-6)
    assert "never overwritten" in cli(*arguments).err


def test_labelled_points_serve_as_the_truth(stored, tmp_path):
    (tmp_path / "points").mkdir()
    for number in range(5):
        rows = [f"{x},50,{'Stroma' if x <= number else 'Tumor'}" for x in range(10)]
        (tmp_path / "points" / f"s{number}.csv").write_text("\n".join(["x,y,label", *rows]))
    fit_to_runs(
        [stored / "run"], tmp_path / "out", {"annotations": tmp_path / "points", "epochs": 1}
    )
    scores = json.loads((tmp_path / "out" / "network.json").read_text())["scores"]
    assert scores["validation_rmse_untrained"] == pytest.approx(0, abs=1e-6)


def test_too_little_truth_or_a_slide_given_twice_is_refused(cli, stored, tmp_path):
    run, out, few = stored / "run", tmp_path / "network", tmp_path / "few.csv"
    few.write_text("slide,stroma_fraction\ns0,0.1\n")
    assert "--ratios or --annotations" in cli("fit-tsr", run, "--out", out).err
    assert "more than one" in cli("fit-tsr", run, run, "--ratios", few, "--out", out).err
    refused = cli("fit-tsr", run, "--ratios", few, "--out", out)
    assert (refused.status, "at least 5 slides" in refused.err) == (2, True)
    assert "s1 is left out" in refused.out
    assert not out.exists()
