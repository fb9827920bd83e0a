"""Runs `informed` on a CAMELYON16 annotation file, with no image."""

import numpy as np

from slidescout.annotations.reading import read_annotations
from slidescout.extraction.choosing import look_at_nothing
from slidescout.extraction.labelling import outline_labels
from slidescout_contracts import Raster, Scene, SlideGeometry
from slidescout_contracts.hosting.survey import Survey
from slidescout_plugins.samplers.informed import InformedOptions, InformedSampler

# Large enough for the outlines of every slide, whichever way up it was scanned.
GEOMETRY = SlideGeometry(225_280, 225_280, 0.243)


def choose_informed(path):
    """The observations and labels of 256 px patches, on a slide that is all tissue."""
    annotations = read_annotations(path, GEOMETRY)
    scene = Scene(GEOMETRY, Raster(np.ones((1760, 1760), bool), 128), 256, annotations)
    survey = Survey(scene, (), {}, look_at_nothing)
    survey.follow(InformedSampler(InformedOptions()), np.random.default_rng(0))
    return survey.observations, outline_labels(annotations, survey.observations.centres)
