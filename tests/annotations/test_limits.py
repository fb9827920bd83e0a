import json

import numpy as np
import pytest

from slidescout.annotations.reading import read_annotations
from slidescout_contracts import DataError
from tests.support.annotations import write_asap

LAUGHS = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))


@pytest.mark.parametrize("name", ["a.xml", "a.geojson", "a.csv"])
def test_a_file_over_the_size_limit_is_refused(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(DataError, match="over the limit of 100 MB"):
        read_annotations(tmp_path / name)


@pytest.mark.parametrize(
    "declarations",
    [
        f'<!ENTITY e0 "ha">{LAUGHS}',
        '<!ENTITY e12 SYSTEM "beside.txt">',
        '<!ATTLIST Region Text CDATA "repeated for every region">',
    ],
    ids=["entities", "a file", "default attributes"],
)
def test_nothing_that_xml_declares_is_expanded(tmp_path, declarations):
    (tmp_path / "a.xml").write_text(
        f"<!DOCTYPE Annotations [{declarations}]><Annotations>&e12;</Annotations>"
    )
    with pytest.raises(DataError, match="has a DOCTYPE"):
        read_annotations(tmp_path / "a.xml")


def test_xml_may_be_nested_20_deep(tmp_path):
    def nested(depth):
        (tmp_path / "a.xml").write_text("<Annotations>" * depth + "</Annotations>" * depth)
        return read_annotations(tmp_path / "a.xml")

    assert not nested(20).regions
    with pytest.raises(DataError, match="deeper than the limit of 20"):
        nested(21)


def test_geojson_that_is_nested_too_deep_is_refused(tmp_path):
    geometry = {"type": "Point", "coordinates": [1, 1]}
    for _ in range(101):
        geometry = {"type": "GeometryCollection", "geometries": [geometry]}
    (tmp_path / "a.json").write_text(json.dumps(geometry))
    with pytest.raises(DataError, match="recursion limit exceeded"):
        read_annotations(tmp_path / "a.json")


def test_an_outline_whose_vertices_are_shuffled_is_refused(tmp_path):
    angles = np.random.default_rng(0).permutation(np.linspace(0, 2 * np.pi, 5000))
    ring = 1000 + 900 * np.column_stack([np.cos(angles), np.sin(angles)])
    with pytest.raises(DataError, match="crosses itself over 10,000 times"):
        read_annotations(write_asap(tmp_path / "a.xml", ("_0", ring)))


def test_a_label_that_would_swell_every_point_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text(f"x,y,label\n1,1,{'a' * 101}")
    with pytest.raises(DataError, match="over 100 characters"):
        read_annotations(tmp_path / "a.csv")
