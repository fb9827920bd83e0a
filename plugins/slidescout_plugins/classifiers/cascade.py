"""The `cascade` classifier: a second model checks the first one's tumour calls."""

import hashlib
import math
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from slidescout_contracts import (
    TUMOUR,
    Classifier,
    ClassifierLoader,
    Mask,
    ModelCard,
    ModelError,
    ModelRequest,
    Options,
    Patches,
    Plugin,
    Probabilities,
    Runtime,
    hookimpl,
)

SAME_SCALE = 0.03
"""Scanners of one magnification differ by this much."""
ALONE = "The first stage runs alone. To reject normal epithelium: --set classifier.second=MODEL"


class CascadeOptions(Options):
    """Runs the model, then a second one on the patches called tumour, to reject false ones."""

    second: str | None = None
    """The second model. It takes the same patches as the first, which without it runs alone."""
    threshold: float = Field(0.5, ge=0, le=1)
    """A tumour call is rejected when the second model's probability of tumour is below this."""
    rejected_class: str = Field("normal_epithelium", min_length=1)
    """The new class that rejected patches form."""


class Cascade:
    def __init__(self, first: Classifier, second: Classifier, options: CascadeOptions) -> None:
        self._first, self._second, self._threshold = first, second, options.threshold
        self.card = _joint_card(first, second, options.rejected_class)
        self.runtime = _joint_runtime(first.runtime, second.runtime)

    def predict(self, patches: Patches) -> Probabilities:
        probabilities = np.pad(self._first.predict(patches), ((0, 0), (0, 1)))
        tumour = _tumour_classes(self.card)
        called = np.flatnonzero(tumour[probabilities.argmax(axis=1)])
        if len(called):
            opinion = self._second.predict(patches[called])[:, _tumour_classes(self._second.card)]
            rejected = called[opinion.sum(axis=1) < self._threshold]
            # All or nothing: a share could hand the call to the runner-up, which is often stroma.
            probabilities[rejected, -1] = probabilities[rejected][:, tumour].sum(axis=1)
            probabilities[np.ix_(rejected, tumour)] = 0
        return probabilities


@dataclass(frozen=True)
class CascadeLoader:
    options: CascadeOptions

    def load(self, request: ModelRequest) -> Classifier:
        first: Classifier = request.host.create("classifier", "onnx").load(request)
        if self.options.second is None:
            return _WithNote(first, ALONE)
        second = request.host.load_model(self.options.second)
        for name, card in ((request.folder, first.card), (self.options.second, second.card)):
            if not 0 < _tumour_classes(card).sum() < len(card.classes):
                raise ModelError(
                    f"{name}: each stage of a cascade needs the role '{TUMOUR}' and a class "
                    "outside it. Correct 'roles' in card.json."
                )
        if self.options.rejected_class in first.card.classes:
            raise ModelError(
                f"{request.folder}: already has a class '{self.options.rejected_class}'. "
                "Choose another name with --set classifier.rejected_class=NAME."
            )
        _require_same_patches(first.card, second.card, self.options.second)
        return Cascade(first, second, self.options)


class _WithNote:
    def __init__(self, model: Classifier, note: str) -> None:
        self.card, self.predict = model.card, model.predict
        self.runtime = replace(model.runtime, notes=(*model.runtime.notes, note))


def _tumour_classes(card: ModelCard) -> Mask:
    return np.isin(card.classes, card.roles.get(TUMOUR, []))


def _require_same_patches(first: ModelCard, second: ModelCard, name: str) -> None:
    same_scale = math.isclose(first.mpp, second.mpp, rel_tol=SAME_SCALE)
    if first.patch_px != second.patch_px or not same_scale:
        raise ModelError(
            f"{name}: takes {second.patch_px} px at {second.mpp:g} µm/px, but the first stage "
            f"takes {first.patch_px} px at {first.mpp:g}. Train it on the first stage's patches."
        )


def _joint_card(first: Classifier, second: Classifier, rejected_class: str) -> ModelCard:
    check = f"A second model checks each tumour call, and calls those it rejects {rejected_class}."
    return first.card.model_copy(
        update={
            "classes": [*first.card.classes, rejected_class],
            "description": f"{first.card.description} {check}".strip(),
            "limits": [*first.card.limits, *(f"Second stage: {it}" for it in second.card.limits)],
            # Each stage's scores hold for that stage alone.
            "scores": {},
            "checks": {},
            "stages": [
                {
                    "card": stage.card.model_dump(mode="json"),
                    "digest": stage.runtime.digest,
                    "device": stage.runtime.device,
                    "precision": stage.runtime.precision,
                }
                for stage in (first, second)
            ],
        }
    )


def _joint_runtime(first: Runtime, second: Runtime) -> Runtime:
    notes = [*first.notes, *(f"Second stage: {it}" for it in second.notes if it not in first.notes)]
    if (second.device, second.precision) != (first.device, first.precision):
        notes.append(f"The second stage runs on {second.device}, {second.precision}.")
    digest = hashlib.sha256(f"{first.digest}{second.digest}".encode()).hexdigest()
    return replace(first, digest=digest, notes=tuple(notes))


@hookimpl
def register_classifiers() -> list[Plugin[ClassifierLoader]]:
    return [Plugin("cascade", CascadeOptions, CascadeLoader)]
