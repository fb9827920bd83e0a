import json
import math
from xml.etree import ElementTree

import pytest
import shapely

from slidescout.annotations.reading import read_annotations
from slidescout_contracts import DataError, SlideGeometry
from tests.support.annotations import square, write_asap

SLIDE = SlideGeometry(1000, 1000, 0.5)


def write_imagescope(path, **layers):
    """Each layer is a list of regions: their attributes and vertices."""

    def region(attributes, ring):
        vertices = "".join(f'<Vertex X="{x}" Y="{y}"/>' for x, y in ring)
        return f"<Region {attributes}><Vertices>{vertices}</Vertices></Region>"

    body = "".join(
        f'<Annotation Name="{name}"><Regions>{"".join(region(*each) for each in regions)}'
        "</Regions></Annotation>"
        for name, regions in layers.items()
    )
    path.write_text(f"<Annotations>{body}</Annotations>")
    return path


def write_qupath(path, shape, classification="Tumor"):
    geometry = shapely.geometry.mapping(shape)
    properties = {"classification": classification}
    path.write_text(json.dumps({"type": "Feature", "geometry": geometry, "properties": properties}))
    return path


@pytest.mark.parametrize("tumour", ["_0", "_1", "Tumor", "metastases", "METASTASIS"])
@pytest.mark.parametrize("exclusion", ["_2", "Exclusion", "normal", "negative"])
def test_exclusions_are_cut_out_last(tmp_path, tumour, exclusion):
    path = write_asap(tmp_path / "a.xml", (exclusion, square(2, 2, 3)), (tumour, square(0, 0, 10)))
    assert read_annotations(path).tumour.area == 100 - 9


def test_asap_vertices_go_by_their_order_and_may_have_decimal_commas(tmp_path):
    path = write_asap(tmp_path / "a.xml", ("_0", [(0, 0), ("2,5", 10), ("2,5", 0), (0, 10)]))
    text = (
        path.read_text().replace('"1" X', '"2" X').replace('"2" X="2,5" Y="0"', '"1" X="2,5" Y="0"')
    )
    path.write_text(text)
    assert read_annotations(path).tumour.equals(shapely.box(0, 0, 2.5, 10))


def test_a_figure_of_eight_keeps_both_lobes(tmp_path):
    path = write_asap(tmp_path / "a.xml", ("_0", [(0, 0), (10, 10), (10, 0), (0, 10)]))
    assert read_annotations(path).tumour.area == 50


def test_a_loop_that_the_pen_went_round_twice_is_no_hole(tmp_path):
    ring = [(0, 0), (10, 0), (10, 8), (4, 8), (4, 4), (8, 4), (8, 10), (0, 10)]
    assert read_annotations(write_asap(tmp_path / "a.xml", ("_0", ring))).tumour.area == 100 - 4


def test_an_unknown_group_is_named_with_the_setting_that_maps_it(tmp_path):
    path = write_asap(tmp_path / "a.xml", ("Fold", square(0, 0, 5)), ("None", square(0, 0, 5)))
    with pytest.raises(
        DataError, match=r"a\.xml: unknown groups 'Fold', 'unnamed'.*'annotation_groups'"
    ):
        read_annotations(path)


def test_groups_map_to_a_label_to_exclusion_or_to_nothing(tmp_path):
    outlines = {"ROI": (0, 0, 10), "Fold": (0, 0, 2), "note": (0, 0, 50), "normal": (20, 20, 3)}
    path = write_asap(tmp_path / "a.xml", *((name, square(*at)) for name, at in outlines.items()))
    groups = {"roi": "Tumor", "FOLD": "exclude", "normal": "mucosa", "*": "ignore"}
    regions = read_annotations(path, groups=groups).regions
    assert {label: area.area for label, area in regions.items()} == {"tumour": 96, "mucosa": 9}


def test_imagescope_shapes_have_their_areas_and_arrows_and_rulers_have_none(tmp_path):
    path = write_imagescope(
        tmp_path / "a.xml",
        box=[('Type="1"', square(0, 0, 10)), ('Type="1"', [(20, 0), (24, 5)])],
        oval=[('Type="2"', [(40, 30), (0, 10)])],
        notes=[('Type="3"', [(0, 0), (9, 9)]), ('Type="4"', [(0, 0), (9, 9)])],
    )
    regions = read_annotations(path, groups={"box": "box", "oval": "oval"}).regions
    assert regions["box"].area == 120
    assert regions["oval"].area == pytest.approx(math.pi * 20 * 10, rel=1e-3)


def test_an_imagescope_hole_belongs_to_its_own_layer(tmp_path):
    whole, hole = ('Type="0"', square(0, 0, 10)), ('Type="0" NegativeROA="1"', square(1, 1, 2))
    path = write_imagescope(tmp_path / "a.xml", Tumor=[hole, whole], wall=[whole])
    regions = read_annotations(path, groups={"wall": "wall"}).regions
    assert (regions["tumour"].area, regions["wall"].area) == (96, 100)


def test_an_imagescope_region_inside_a_hole_is_an_island(tmp_path):
    hole = ('NegativeROA="1"', square(1, 1, 8))
    path = write_imagescope(
        tmp_path / "a.xml", Tumor=[("", square(0, 0, 10)), hole, ("", square(4, 4, 2))]
    )
    assert read_annotations(path).tumour.area == 100 - 64 + 4


def test_imagescope_points_take_their_text_or_else_their_layer(tmp_path):
    points = [('Type="5" Text="Normal"', [(1, 2)]), ('Type="5" Text=""', [(3, 4)])]
    found = read_annotations(write_imagescope(tmp_path / "a.xml", Tumor=points))
    assert found.points.tolist() == [[1, 2], [3, 4]]
    assert found.point_labels.tolist() == ["normal", "tumour"]


@pytest.mark.parametrize("classification", ["Tumor", {"name": "Tumor", "color": [200, 0, 0]}])
def test_qupath_counts_from_the_corner_of_the_scanned_area(tmp_path, classification):
    path = write_qupath(tmp_path / "a.geojson", shapely.box(0, 0, 10, 10), classification)
    found = read_annotations(path, SlideGeometry(1000, 1000, 0.5, bounds_origin=(300, 40)))
    assert found.tumour.bounds == (300, 40, 310, 50)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("x\ty\tclass\t\n1.0\t2.0\tTumor\n", [301, 42]),
        ("x\ty\tclass\tname\tcolor\n1.0\t2.0\tTumor\t\t-65536\n", [301, 42]),
        ("x\ty\tlabel\n1\t2\tTumor\n", [1, 2]),
    ],
)
def test_only_qupaths_own_point_table_counts_from_that_corner(tmp_path, text, point):
    (tmp_path / "a.tsv").write_text(text)
    found = read_annotations(tmp_path / "a.tsv", SlideGeometry(1000, 1000, 0.5, (300, 40)))
    assert found.points.tolist() == [point]


def test_an_accent_that_is_stored_apart_makes_no_second_class(tmp_path):
    (tmp_path / "a.csv").write_text("1,1,n\u00e9crose\n2,2,Ne\u0301crose", "utf-8")
    assert read_annotations(tmp_path / "a.csv").point_labels.tolist() == ["n\u00e9crose"] * 2


def test_a_tumour_drawn_as_an_open_line_is_not_passed_over(tmp_path):
    path = write_qupath(tmp_path / "a.geojson", shapely.LineString(square(5, 5, 10)))
    with pytest.raises(DataError, match=r"'Tumor' line from \(5, 5\) encloses no area"):
        read_annotations(path)


@pytest.mark.parametrize("place", [(1200, 0, 10), (900, 0, 400), (1010, 0, 10), (-500, 0, 10)])
def test_an_outline_outside_its_slide_is_an_error(tmp_path, place):
    path = write_asap(tmp_path / "a.xml", ("_0", square(0, 500, 10)), ("_0", square(*place)))
    with pytest.raises(DataError, match=r"a\.xml: .* outside the slide, which is 1000 x 1000"):
        read_annotations(path, SLIDE)


def test_a_pen_may_stray_just_over_the_edge(tmp_path):
    path = write_asap(tmp_path / "a.xml", ("_0", square(-10, -10, 100)))
    assert read_annotations(path, SLIDE).tumour.area == 100**2


def test_a_point_outside_its_slide_is_an_error(tmp_path):
    (tmp_path / "a.csv").write_text("x,y,label\n5,1000,stroma")
    with pytest.raises(DataError, match=r"\(5, 1000\) lies outside"):
        read_annotations(tmp_path / "a.csv", SLIDE)


def test_a_file_with_no_outline_is_a_slide_with_no_tumour(tmp_path):
    assert read_annotations(write_asap(tmp_path / "a.xml"), SLIDE).tumour.is_empty


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.xml", "<ASAP_Annotations><Annot", "not valid"),
        ("a.xml", "<html/>", "neither ASAP"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><Annotations>&b;</Annotations>', "entities"),
        ("a.json", '{"format": 1}', "'type' is missing"),
        ("a.json", "[" * 100_000, "not valid"),
        ("a.json", "3", "not valid"),
        ("a.geojson", '{"type": "Point", "coordinates": [1e300, 1]}', "not a position"),
        ("a.csv", "slide,x,y,label\na,1,1,fat\nb,1,1,fat", "several slides"),
        ("a.csv", "7,10,20,fat", "more cells"),
        ("a.png", "", "not an annotation file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=f"{name}.*{cause}"):
        read_annotations(tmp_path / name)


def test_every_real_file_is_read(data):
    points = {
        "asap-dot.xml": 1,
        "asap-pointset.xml": (data / "annotations/asap/asap-pointset.xml").read_text().count("X="),
        "CMU-1_classification.xml": 1,
        "dicom_wsi_CMU-1-JP2K-33005.xml": 10,
        "qupath-multipoint.json": 3,
    }
    no_area = {"asap-dot.xml", "asap-pointset.xml", "qupath-multipoint.json", "qupath-line.json"}
    paths = list(data.glob("annotations/*/*"))
    assert len(paths) == 15
    for path in paths:
        found = read_annotations(path, groups={"*": "tumour"})
        assert found.tumour.is_valid, path
        assert found.tumour.is_empty == (path.name in no_area), path
        assert len(found.points) == points.get(path.name, 0), path


def test_areas_agree_with_those_that_imagescope_recorded(data):
    path = data / "annotations/imagescope/slideseg_example.xml"
    layers = {each.get("Name"): each for each in ElementTree.parse(path).getroot()}
    regions = read_annotations(path, groups={name: name for name in layers}).regions
    for name, layer in layers.items():
        recorded = sum(float(region.get("Area")) for region in layer.iter("Region"))
        assert regions[name.casefold()].area == pytest.approx(recorded, rel=1e-3)


def test_a_real_qupath_hole_stays_a_hole(data):
    found = read_annotations(
        data / "annotations/qupath/holed.geojson", groups={"unnamed": "tumour"}
    )
    assert len(found.tumour.interiors) == 1
