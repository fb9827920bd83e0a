"""Annotation files as their tools write them, and CAMELYON16's outlines."""

import gzip
import json
from collections import defaultdict


def square(x, y, side):
    return [(x, y), (x + side, y), (x + side, y + side), (x, y + side)]


def write_asap(path, *outlines):
    """Each outline is a group and its vertices."""
    body = "".join(
        f'<Annotation Name="a" Type="Polygon" PartOfGroup="{group}"><Coordinates>'
        + "".join(f'<Coordinate Order="{i}" X="{x}" Y="{y}"/>' for i, (x, y) in enumerate(ring))
        + "</Coordinates></Annotation>"
        for group, ring in outlines
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<ASAP_Annotations><Annotations>{body}</Annotations></ASAP_Annotations>")
    return path


def camelyon_outlines(data):
    """For each slide, its outlines as `write_asap` takes them."""
    slides = defaultdict(list)
    with gzip.open(data / "camelyon16" / "lesions.geojson.gz") as file:
        for feature in json.load(file)["features"]:
            group = "_0" if feature["properties"]["group"] == "positive" else "_2"
            [ring] = feature["geometry"]["coordinates"]
            slides[feature["properties"]["slide"]].append((group, ring))
    return slides
