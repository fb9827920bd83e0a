"""Chooses and labels the patches of one slide. Pixels are read only for a model to look at."""

import zlib

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from slidescout_contracts import (
    TUMOUR,
    Annotations,
    ConfigError,
    Corners,
    Mask,
    Mpp,
    Observations,
    Probabilities,
    Sampler,
    Scene,
)
from slidescout_contracts.hosting.blame import blamed_on
from slidescout_contracts.hosting.survey import Survey

from ..engine.looking import Microscope, require_mostly_readable
from ..engine.progress import Progress
from ..engine.scenes import build_scene
from ..models import PluginHost
from ..slides.slide import Slide
from .cohort import Member
from .labelling import UNLABELLED, label_patches
from .picks import Picks, at_most
from .settings import ExtractSettings


class Chooser:
    """The plugins and the model of an extraction, checked to fit together."""

    def __init__(self, settings: ExtractSettings, host: PluginHost) -> None:
        self._settings, self._host = settings, host
        self._tissue = host.create("tissue_method", settings.tissue.name, settings.tissue.options)
        roles = {*self._new_sampler().needs.roles, *([] if settings.keep == "all" else [TUMOUR])}
        self.model = None
        self.patch_px, self.patch_mpp = settings.patch_px or 224, settings.patch_mpp or Mpp(0.5)
        if settings.model is not None:
            classifier = settings.classifier
            self.model = host.load_model(settings.model, classifier.name, classifier.options)
            self.patch_px, self.patch_mpp = self.model.card.patch_px, self.model.card.mpp
        self._require_fitting_model(roles)

    def choose(
        self, member: Member, slide: Slide, annotations: Annotations, progress: Progress
    ) -> Picks:
        settings = self._settings
        # Seeded by name, so that a slide's patches do not depend on the rest of the cohort.
        rng = np.random.default_rng([settings.seed, zlib.crc32(member.name.encode())])
        size = self.patch_px, self.patch_mpp
        scene = build_scene(
            slide, slide.overview(), self._tissue, *size, annotations, settings.min_tissue
        )
        seen = self._sample(slide, scene, rng, progress)
        if settings.keep != "all":
            seen = seen[seen.called(TUMOUR)]
        if settings.keep == "false-positives":
            # The model is right to call a patch that holds a corner of a lesion.
            seen = seen[~_touching(annotations.tumour, seen)]
        outside = settings.outside if self.trusts_outside(member, annotations) else None
        picks = Picks(seen.xy, label_patches(member, scene, annotations, seen.xy, outside))
        unwanted = [UNLABELLED, TUMOUR] if settings.keep == "false-positives" else [UNLABELLED]
        picks = picks.where(~np.isin(picks.labels, unwanted))
        return picks.where(at_most(settings.per_slide or len(seen), picks.labels, rng))

    def trusts_outside(self, member: Member, annotations: Annotations) -> bool:
        """Whether what lies outside the outlines can be taken to hold no tumour.

        Tumour that was left unmarked is just what a model calls, so its calls need a declaration.
        """
        unmarked = not annotations.regions and not len(annotations.points)
        if member.has_tumour is False or unmarked:
            return True
        if member.fully_annotated is None:
            return self._settings.keep == "all"
        return member.fully_annotated

    def _sample(
        self, slide: Slide, scene: Scene, rng: np.random.Generator, progress: Progress
    ) -> Observations:
        if self.model is None:
            survey = Survey(scene, (), {}, look_at_nothing)
        else:
            card = self.model.card
            survey = Survey(
                scene, card.classes, card.roles, Microscope(slide, self.model, progress)
            )
        with blamed_on(f"sampler '{self._settings.sampler.name}'"):
            survey.follow(self._new_sampler(), rng)
        seen = survey.observations
        require_mostly_readable(
            slide, len(seen), len(survey.unreadable), self._settings.max_unreadable
        )
        return seen

    def _new_sampler(self) -> Sampler:
        sampler = self._settings.sampler
        return self._host.create("sampler", sampler.name, sampler.options)

    def _require_fitting_model(self, roles: set[str]) -> None:
        settings = self._settings
        if roles and self.model is None:
            raise ConfigError(
                f"The sampler '{settings.sampler.name}' adapts to a model's calls. "
                "Name one with --model."
            )
        if self.model and (missing := roles - set(self.model.card.roles)):
            raise ConfigError(
                f"{settings.model}: lacks the role '{min(missing)}'. Add it to the card's 'roles'."
            )
        asked = settings.patch_px or self.patch_px, settings.patch_mpp or self.patch_mpp
        if asked != (self.patch_px, self.patch_mpp):
            raise ConfigError(
                f"{settings.model}: takes {self.patch_px} px at {self.patch_mpp:g} µm/px, and so "
                "will its patches. Leave out --patch-px and --patch-mpp."
            )


def look_at_nothing(xy: Corners) -> tuple[Probabilities, Mask]:
    return np.empty((len(xy), 0), np.float32), np.ones(len(xy), bool)


def _touching(area: BaseGeometry, seen: Observations) -> Mask:
    shapely.prepare(area)
    squares = shapely.box(*seen.xy.T, *(seen.xy + seen.patch_side).T)
    return np.asarray(shapely.intersects(area, squares))
