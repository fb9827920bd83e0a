"""For each parser, what writes a good file into a folder, and gives that file and the parser."""

import json

import numpy as np

from slidescout.annotations.reading import read_annotations
from slidescout.annotations.slide_labels import read_slide_labels
from slidescout.cohorts.manifest import read_manifest
from slidescout.config.run import load_config
from slidescout.engine.record import Record
from slidescout.evaluation.ratios import read_ratios
from slidescout.fitting.feature_set import read_feature_set
from slidescout.patchsets.layout import Header, SlideRecord
from slidescout.patchsets.opening import open_patch_set
from slidescout.patchsets.writing import LabelledPatches, new_patch_set
from slidescout.registry import Registry
from slidescout.slides.slide import open_slide
from slidescout_contracts import ModelCard, SlideGeometry
from tests.support.formats import write_dicom, write_plain_tiff

REGISTRY = Registry.installed()
SLIDE = SlideGeometry(1000, 1000, 0.5, bounds_origin=(3, 4))
RING = [[1, 1], [90, 80.5], [90, 2], [0, 70], [1, 1]]
HOLE = [[5, 30], [20, 35], [5, 40], [5, 30]]


def _vertices(tag, ring):
    return "".join(f'<{tag} Order="{i}" X="{x}" Y="{y}"/>' for i, (x, y) in enumerate(ring))


def _feature(kind, classification, **geometry):
    return {
        "geometry": {"type": kind, **geometry},
        "properties": {"classification": classification},
    }


ASAP = f"""<?xml version="1.0" encoding="utf-8"?><ASAP_Annotations><Annotations>
<Annotation Type="Polygon" PartOfGroup="_0">{_vertices("Coordinate", RING)}</Annotation>
<Annotation Type="Spline" PartOfGroup="_2">{_vertices("Coordinate", HOLE)}</Annotation>
<Annotation Type="Dot" PartOfGroup="None">{_vertices("Coordinate", HOLE[:1])}</Annotation>
</Annotations></ASAP_Annotations>"""
IMAGESCOPE = f"""<Annotations><Annotation Name="Tumor">
<Region Type="0" Text="null">{_vertices("Vertex", RING)}</Region>
<Region Type="1" NegativeROA="1">{_vertices("Vertex", HOLE[:2])}</Region>
<Region Type="2" GeoShape="Ellipse">{_vertices("Vertex", RING[:2])}</Region>
<Region Type="5" Text="fat">{_vertices("Vertex", HOLE[:1])}</Region></Annotation></Annotations>"""
QUPATH = {
    "features": [
        _feature("MultiPolygon", {"name": "Tumor"}, coordinates=[[RING, HOLE], [HOLE]]),
        _feature("MultiPoint", {"names": ["a", "b"]}, coordinates=HOLE),
        _feature("LineString", None, coordinates=HOLE[:2]),
        _feature(
            "GeometryCollection", "normal", geometries=[{"type": "Polygon", "coordinates": [HOLE]}]
        ),
    ]
}
TABLE = """Our slides
slide,label,patient,stroma_fraction,area
a.svs,tumour,P1,0.5,"1,200.5"
b,normal,P2,0.25,0
c,1,P3,1,7e2
d,no,,0,3
"""
MANIFEST = 'path;alias;mpp;label;mask\n~/a.svs;A;0,25;tumour;m.png\n"b; c.tif";;;;\n'
CONFIG = """recipe: colorectal
model: "m"
mpp: 0.5
mask: "masks"
sampler: &a {name: attention, grid_um: 376}
tissue: {<<: *a, name: colour}
aggregators:
  tsr: {box_um: 2000, regions: [roi]}
  class_map: off
annotation_groups: {Fold: exclude}
"""
CHECK = {"patches": 9, "agreement": 1, "accuracy_change": 0, "recall_change": {"tumour": 0}}
CARD = {"format": 1, "classes": ["a", "b"], "patch_px": 224, "mpp": 0.5} | {
    "roles": {"tumour": ["b"]},
    "scores": {"all": [0.5]},
    "checks": {"int8": CHECK},
}
RESULT = {
    "status": "ok",
    "slide": {"name": "a", "path": "a.svs", "geometry": vars(SLIDE)},
    "results": {"tsr": {"roi": 0.5}},
    "figures": [{"column": "a", "label": "A", "value": 0.5, "text": "", "interval": [0, 1]}],
    "provenance": {"config": {}, "model_digest": "0", "model_card": CARD, "seed": 0}
    | {"versions": {}, "device": "cpu", "precision": "fp32"},
}


def _text(name, seed, parse):
    def write(folder):
        folder.mkdir()
        (folder / name).write_text(seed if isinstance(seed, str) else json.dumps(seed), "utf-8")
        return folder / name, parse

    return write


def _patch_set(name):
    def write(folder):
        header = Header(format=1, classes=["a", "b"], patch_px=8, mpp=0.5, encoding="jpeg")
        patches = LabelledPatches(np.eye(2, dtype=int), np.arange(2), np.zeros((2, 8, 8, 3), "u1"))
        with new_patch_set(folder, header) as writer:
            writer.add_slide(SlideRecord(name="a", mpp=0.5, patch_side=8), [patches])
        return folder / name, _every_patch

    return write


def _slide(name, writer, **options):
    def write(folder):
        folder.mkdir()
        picture = np.full((40, 48, 3), (200, 140, 190), np.uint8)
        return writer(folder / name, picture, **options), _pixels

    return write


def _pixels(path):
    with open_slide(path, registry=REGISTRY) as slide:
        slide.read_patches([(0, 0)], 32, slide.geometry.mpp)


def _every_patch(path):
    patches = open_patch_set(path.parent)
    patches.read(np.arange(len(patches.labels)))


def _annotations(path):
    found = read_annotations(path, SLIDE, {"*": "tumour"})
    assert all(region.is_valid and region.area for region in found.regions.values())


def _card(path):
    card = ModelCard.read(path.parent)
    return card.trusts("int8"), SLIDE.patch_side(card.patch_px, card.mpp), card.model_dump_json()


TARGETS = {
    "asap": _text("a.xml", ASAP, _annotations),
    "imagescope": _text("a.xml", IMAGESCOPE, _annotations),
    "qupath": _text("a.geojson", QUPATH, _annotations),
    "points": _text("a.csv", 'x,y,label\n1,"2.5",fat\n30,40,\n', _annotations),
    "labels": _text("a.csv", TABLE, lambda path: (read_slide_labels(path), read_ratios(path))),
    "features": _text("a.csv", TABLE, lambda path: read_feature_set([path], [], {}, None, len)),
    "manifest": _text("a.csv", MANIFEST, read_manifest),
    "config": _text("a.yaml", CONFIG, lambda path: load_config(path).model_dump_json()),
    "card": _text("card.json", CARD, _card),
    "result": _text("result.json", RESULT, lambda path: Record.read(path.parent).model_dump_json()),
    "patch-header": _patch_set("patch-set.json"),
    "patch-index": _patch_set("index.npy"),
    "tiff": _slide("a.tif", write_plain_tiff, levels=2, tile=(32, 32), compression="jpeg"),
    "dicom": _slide("series", write_dicom, photometric="YBR_FULL"),
}
