"""YAML as people mean it, within limits."""

import re
from collections.abc import Hashable
from typing import Any

import yaml

from slidescout_contracts import ConfigError

MAX_DEPTH = 20
MAX_CHARACTERS = 1_000_000

_YAML = "tag:yaml.org,2002:"
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_TOO_LARGE = f"with its aliases written out, over the limit of {MAX_CHARACTERS:,} characters"


class _Loader(yaml.SafeLoader):
    """Without tags, and without the guesses by which `010` is 8 and the key `no` is False."""

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if tag := getattr(event, "tag", None):
            raise _problem(f"the tag {tag.replace(_YAML, '!!')} is not allowed", event)
        if re.search(r"[\0\ud800-\udfff]", getattr(event, "value", "")):
            raise _problem("a backslash makes no character here; use single quotes", event)
        return super().compose_node(parent, index)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping, seen = super().compose_mapping_node(anchor), set()
        for key, _ in mapping.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _problem("a key must be a name", key)
            if key.value in seen:
                raise _problem(f"'{key.value}' is set twice", key)
            seen.add(key.value)
        return mapping

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}

    def construct_number(self, node: yaml.ScalarNode) -> int | float | str:
        if ":" in node.value:
            return node.value
        if re.fullmatch(r"[-+]?[\d_]+", node.value):
            return int(node.value.replace("_", ""))
        return self.construct_yaml_float(node) if "." in node.value else node.value


_Loader.add_constructor(f"{_YAML}int", _Loader.construct_number)
_Loader.add_constructor(f"{_YAML}float", _Loader.construct_number)
_Loader.add_constructor(f"{_YAML}timestamp", lambda _, node: node.value)


def parse_yaml(text: str | bytes, where: str) -> Any:
    try:
        loader = _Loader(text)
        if (root := loader.get_single_node()) is None:
            return None
        _size(root, depth=0)
        return loader.construct_document(root)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        raise ConfigError(f"{where}: is not valid YAML ({_cause(error)}). Correct it.") from error


def _size(node: yaml.Node, depth: int) -> int:
    """The characters that a node would take with its aliases written out."""
    if depth > MAX_DEPTH:
        raise _problem(_TOO_DEEP, node)
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1
    size = 1
    for entry in node.value:
        for child in entry if isinstance(node, yaml.MappingNode) else [entry]:
            if (size := size + _size(child, depth + 1)) > MAX_CHARACTERS:
                raise _problem(_TOO_LARGE, node)
    return size


def _problem(problem: str, at: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=at.start_mark)


def _cause(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {error.problem}"
    if isinstance(error, yaml.reader.ReaderError):
        return f"position {error.position} is not UTF-8 text"
    return _TOO_DEEP if isinstance(error, RecursionError) else " ".join(str(error).split())
