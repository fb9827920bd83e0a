from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from safetensors.torch import save_file

from slidescout_contracts import ConfigError, ModelError
from slidescout_plugins.classifiers.training import augmenting
from slidescout_plugins.classifiers.training.fitting import fit
from slidescout_plugins.classifiers.training.learner import Learner
from slidescout_plugins.classifiers.training.optimising import patch_weights, weighted_loss
from slidescout_plugins.classifiers.training.options import TrainingOptions
from slidescout_plugins.classifiers.training.splitting import split_patches
from tests.support.training import TinyArchitecture, coloured_patches, training_job


class Killed(Exception):
    pass


def kill_after_epoch_2(line):
    if line.startswith("Epoch 2/"):
        raise Killed


def fitted(folder, tell=lambda line: None, patches=None, device="cpu", **settings):
    patches = patches or coloured_patches()
    defaults = {"arch": "tiny", "epochs": 4, "batch_size": 16, "learning_rate": 0.03}
    options = TrainingOptions(**defaults | settings)
    split = split_patches(patches, options, 0)
    job = training_job(patches, folder / "model", tell, device)
    return fit(job, patches, split, options, folder / "checkpoint")


@pytest.mark.parametrize("optimiser", ["adamw", "sgd"])
def test_a_killed_training_resumes_to_the_very_same_weights(tmp_path, optimiser):
    settings = {"optimiser": optimiser, "averaging": 0.75, "crop_px": (16, 32)}
    whole, _ = fitted(tmp_path / "whole", **settings)
    with pytest.raises(Killed):
        fitted(tmp_path / "killed", kill_after_epoch_2, **settings)
    lines = []
    resumed, _ = fitted(tmp_path / "killed", lines.append, **settings)
    assert [line[:9] for line in lines[1:]] == ["Resuming ", "Epoch 3/4", "Epoch 4/4"]
    for part in ("network", "average"):
        one, other = (getattr(each, part).state_dict() for each in (whole, resumed))
        torch.testing.assert_close(one, other, rtol=0, atol=0)


def test_a_checkpoint_of_other_settings_or_data_is_refused_and_kept(tmp_path):
    with pytest.raises(Killed):
        fitted(tmp_path, kill_after_epoch_2)
    before = (tmp_path / "checkpoint").read_bytes()
    with pytest.raises(ConfigError, match="'learning_rate' differed"):
        fitted(tmp_path, learning_rate=0.1)
    with pytest.raises(ConfigError, match="'data' differed"):
        fitted(tmp_path, patches=coloured_patches(side=24))
    assert (tmp_path / "checkpoint").read_bytes() == before


def test_the_best_epoch_is_kept_and_not_the_last(tmp_path, monkeypatch):
    recalls, seen = iter([0.5, 0.9, 0.7, 0.6]), []

    def score(learner, indices):
        seen.append(learner.average[0].weight.clone())
        return {"loss": 1, "accuracy": 1, "mean_recall": next(recalls)}

    monkeypatch.setattr(Learner, "score", score)
    learner, progress = fitted(tmp_path)
    assert progress.kept_epoch == 2
    assert [torch.equal(learner.average[0].weight, each) for each in seen] == [0, 1, 0, 0]


def test_averaging_gives_the_mean_of_the_last_steps(tmp_path, monkeypatch):
    steps, step = [], Learner._step

    def recorded(learner, *batch):
        probabilities = step(learner, *batch)
        steps.append(learner.network[0].weight.detach().clone())
        return probabilities

    monkeypatch.setattr(Learner, "_step", recorded)
    learner, _ = fitted(tmp_path, averaging=0.5, keep="last")
    assert len(steps) == 12
    torch.testing.assert_close(learner.average[0].weight, torch.stack(steps[6:]).mean(dim=0))


def test_held_out_patches_are_never_trained_or_validated_on(tmp_path):
    results = []
    for name, shade in {"white": 255, "black": 0}.items():
        patches = coloured_patches()
        patches.pixels[patches.groups == "slide2"] = shade
        learner, _ = fitted(tmp_path / name, patches=patches, held_out=["slide2"])
        results.append(learner.average.state_dict())
    torch.testing.assert_close(*results, rtol=0, atol=0)


def test_frozen_layers_keep_weights_that_came_from_a_file_with_another_head(tmp_path):
    start = TinyArchitecture().build(1000, 32, False).state_dict()
    save_file(start, tmp_path / "start.safetensors")
    learner, _ = fitted(tmp_path, weights=tmp_path / "start.safetensors", frozen=["0"])
    assert torch.equal(learner.average[0].weight, start["0.weight"])
    assert not torch.equal(learner.average[1].weight, start["1.weight"])


def test_weights_of_another_architecture_are_refused(tmp_path):
    save_file({"other": torch.zeros(1)}, tmp_path / "other.safetensors")
    with pytest.raises(ModelError, match=r"other\.safetensors: has no '0\.weight'"):
        fitted(tmp_path, weights=tmp_path / "other.safetensors")


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_never_ends_up_on_the_cpu(tmp_path):
    with pytest.raises(ConfigError, match="--device cuda"):
        fitted(tmp_path, device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_learns_in_mixed_precision(tmp_path):
    _, progress = fitted(tmp_path, device="cuda", epochs=12, stain=0)
    assert progress.history[-1]["validation"]["accuracy"] == 1


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"class_weights": False}, [1, 1, 1, 1]),
        ({}, [2 / 3, 2 / 3, 2 / 3, 2]),
        ({"slide_balance": 1}, [1 / 2, 1 / 2, 1, 2]),
    ],
)
def test_weights_even_out_classes_and_then_slides(settings, expected):
    labels, groups = np.array([0, 0, 0, 1]), np.array(list("aabb"))
    patches = replace(coloured_patches(), labels=labels, groups=groups)
    weights = patch_weights(patches, np.arange(4), TrainingOptions(arch="tiny", **settings))
    assert weights.tolist() == pytest.approx(expected)


def test_each_auxiliary_head_counts_three_tenths():
    logits, truth = torch.tensor([[0.8, 0.2]] * 2).log(), torch.tensor([0, 1])
    loss = weighted_loss([logits] * 3, truth, torch.tensor([0.5, 1.5]), smoothing=0)
    assert loss.item() == pytest.approx(1.6 * -(0.5 * np.log(0.8) + 1.5 * np.log(0.2)) / 2)


def test_flips_give_the_eight_symmetries_without_blurring():
    torch.manual_seed(0)
    image = torch.rand(1, 3, 20, 20)
    turned = [each.rot90(turns, (2, 3)) for each in (image, image.flip(3)) for turns in range(4)]
    varied = augmenting.reframe(image.expand(80, -1, -1, -1), 20, flips=True, zoom=0)
    matches = (varied[:, None] - torch.cat(turned)).abs().flatten(2).amax(dim=2) < 1e-4
    assert matches.any(dim=0).all()
    assert matches.any(dim=1).all()


def test_restaining_changes_tissue_and_leaves_white_alone():
    torch.manual_seed(0)
    images = torch.tensor([[0.5, 1], [0.2, 1], [0.6, 1]]).view(1, 3, 1, 2).expand(50, -1, -1, -1)
    varied = augmenting.restain(images, 1)
    assert (varied[..., 1] == 1).all()
    assert (varied[..., 0].std(dim=0) > 0.05).all()


def test_with_augmentation_off_the_network_sees_the_patches_as_they_are():
    options = TrainingOptions(arch="tiny", flips=False, zoom=0, stain=0, blur=0)
    images = torch.rand(4, 3, 20, 20)
    varied = augmenting.augment(images, torch.zeros(4, dtype=bool), 20, options)
    torch.testing.assert_close(varied, images)
