"""A network with its optimiser: one epoch of training, and one validation."""

import math
import time
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from slidescout_contracts import ConfigError, Patches, Probabilities
from slidescout_contracts.training import PatchSet

from .architectures import normalisation
from .augmenting import augment, recompress
from .batches import Indices, ReadAhead, in_batches
from .optimising import freeze, make_optimiser, patch_weights, set_rate, weighted_loss
from .options import TrainingOptions
from .tally import Tally

PATCHES_FOR_STATISTICS = 384


class Learner:
    def __init__(
        self,
        network: nn.Module,
        patches: PatchSet,
        training: Indices,
        options: TrainingOptions,
        device: torch.device,
    ) -> None:
        self.network = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        freeze(network, options.frozen)
        self.average = deepcopy(self.network)
        """What is validated and exported. Until averaging starts, it is a copy of the network."""
        self.optimiser = make_optimiser(network, options)
        self._patches, self._training = patches, training
        self._options, self._device = options, device
        self._weights = patch_weights(patches, training, options)
        self._mean, self._std = torch.tensor(normalisation(network), device=device)[..., None, None]
        self._blank = np.array([name == options.glass_class for name in patches.classes])
        self._mixed = options.mixed_precision and _has_bfloat16(device)

    def train_epoch(self, epoch: int, seed: int) -> dict[str, Any]:
        """Epochs count from 0. Chance depends on the seed and epoch alone, so resuming is exact."""
        options, start = self._options, time.perf_counter()
        random = np.random.default_rng([seed, epoch])
        torch.manual_seed(int(random.integers(2**62)))

        def read(batch: Indices) -> Patches:
            own_random = np.random.default_rng([seed, epoch, int(batch[0])])
            return recompress(self._patches.read(batch), options.jpeg, own_random)

        batches = in_batches(random.permutation(self._training), options.batch_size)
        steps, crop_px = options.epochs * len(batches), self._crop_px(epoch)
        averaged_from = round(steps * (1 - options.averaging))
        reader, tally = ReadAhead(read), Tally(self._patches.classes)
        self.network.train()
        for step, (batch, pixels) in enumerate(reader(batches), start=epoch * len(batches)):
            set_rate(self.optimiser, options, (step + 0.5) / steps)
            called = self._step(batch, self._varied(batch, pixels, crop_px))
            tally.add(self._patches.labels[batch], called)
            if step >= averaged_from:
                self._blend(1 / (step - averaged_from + 1))
        if (epoch + 1) * len(batches) <= averaged_from:
            self._blend(1)
        seconds = time.perf_counter() - start
        return {**tally.scores(), "seconds": seconds, "waited_seconds": reader.waited_s}

    @torch.no_grad()
    def score(self, indices: Indices) -> dict[str, Any]:
        self.average.eval()
        tally = Tally(self._patches.classes)
        batches = in_batches(indices, self._options.batch_size)
        for batch, pixels in ReadAhead(self._patches.read)(batches):
            logits = self.average(self._normalised(self._images(pixels)))
            tally.add(self._patches.labels[batch], logits.softmax(dim=1).cpu().numpy())
        return tally.scores()

    def _step(self, batch: Indices, images: Tensor) -> Probabilities:
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._mixed):
            outputs = self.network(images)
        heads = [head.float() for head in (outputs if isinstance(outputs, tuple) else [outputs])]
        truth = torch.from_numpy(self._patches.labels[batch]).to(self._device)
        weights = self._weights[batch].to(self._device)
        loss = weighted_loss(heads, truth, weights, self._options.label_smoothing)
        if not math.isfinite(loss.item()):
            raise ConfigError("Training diverged: the loss is not finite. Lower 'learning_rate'.")
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        self.optimiser.step()
        return heads[0].detach().softmax(dim=1).cpu().numpy()

    @torch.no_grad()
    def _blend(self, share: float) -> None:
        for mean, latest in zip(self.average.parameters(), self.network.parameters(), strict=True):
            if latest.requires_grad:
                mean.lerp_(latest, share)

    def settle_batch_norm(self) -> None:
        """Running statistics lag behind the weights, and were taken on crops: take them afresh."""
        chosen = np.random.default_rng(0).permutation(self._training)[:PATCHES_FOR_STATISTICS]
        batches = ReadAhead(self._patches.read)(in_batches(chosen, self._options.batch_size))
        whole = (self._varied(batch, pixels, self._patches.patch_px) for batch, pixels in batches)
        update_bn(whole, self.average)

    def _crop_px(self, epoch: int) -> int:
        if self._options.crop_px is None:
            return self._patches.patch_px
        first, last = self._options.crop_px
        growth = (last - first) * (epoch / max(1, self._options.epochs - 1)) ** 2
        # Each new shape costs a search for kernels, so there are few.
        return min(self._patches.patch_px, first + 16 * round(growth / 16))

    def _varied(self, batch: Indices, pixels: Patches, crop_px: int) -> Tensor:
        blank = torch.from_numpy(self._blank[self._patches.labels[batch]]).to(self._device)
        return self._normalised(augment(self._images(pixels), blank, crop_px, self._options))

    def _images(self, pixels: Patches) -> Tensor:
        return torch.tensor(pixels, device=self._device).permute(0, 3, 1, 2) / 255

    def _normalised(self, images: Tensor) -> Tensor:
        return ((images - self._mean) / self._std).contiguous(memory_format=torch.channels_last)


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
