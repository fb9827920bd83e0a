"""Outlines as ASAP's XML, in OpenSlide's level-0 pixels."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from slidescout_contracts import Outline

from .colours import hex_colour
from .polygons import snapped, without_holes


def outlines_asap(outlines: Sequence[Outline]) -> bytes:
    """The format has no holes. An exclusion would also cut out any island that lies in one."""
    root = Element("ASAP_Annotations")
    annotations, groups = SubElement(root, "Annotations"), SubElement(root, "AnnotationGroups")
    colours = {}
    for outline in outlines:
        group, colour = xml_text(outline.label), hex_colour(outline.colour)
        colours[group] = colour
        for polygon in without_holes(snapped(outline.geometry)):
            name = f"Annotation {len(annotations)}"
            annotation = SubElement(
                annotations,
                "Annotation",
                Name=name,
                Type="Polygon",
                PartOfGroup=group,
                Color=colour,
            )
            coordinates = SubElement(annotation, "Coordinates")
            for order, (x, y) in enumerate(polygon.exterior.coords[:-1]):
                SubElement(coordinates, "Coordinate", Order=str(order), X=str(x), Y=str(y))
    for group, colour in colours.items():
        listed = SubElement(groups, "Group", Name=group, PartOfGroup="None", Color=colour)
        SubElement(listed, "Attributes")
    indent(root, "\t")
    return tostring(root, "utf-8", xml_declaration=True)


def xml_text(text: str) -> str:
    """XML cannot hold a control character, even escaped."""
    return "".join(each if each.isprintable() else " " for each in text)
