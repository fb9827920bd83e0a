"""Parses XML without expanding anything that it declares."""

from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder

from defusedxml.ElementTree import DefusedXMLParser

MAX_DEPTH = 20


class _ShallowTree(TreeBuilder):
    _depth = 0

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ValueError(f"nested deeper than the limit of {MAX_DEPTH} levels")
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag)


def parse_xml(content: bytes) -> Element:
    # A DTD can multiply text without entities too, through default attributes.
    parser = DefusedXMLParser(target=_ShallowTree(), forbid_dtd=True)
    parser.feed(content)
    return parser.close()
