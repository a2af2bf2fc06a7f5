"""Turning composed YAML into Python values, several times quicker than PyYAML's constructor."""

from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any

from yaml import MappingNode, MarkedYAMLError, Node, ScalarNode, SequenceNode

from lintage.files.yaml import Loader, line_at
from lintage.files.yaml_nodes import items_of, value_at, walk

# Plain text that starts with none of these can only be text.
_TYPED_STARTS = frozenset(Loader.yaml_implicit_resolvers) - {"<", "="}
_STRING_TAG = "tag:yaml.org,2002:str"


def value_of(node: Node) -> Any:
    """The value of a node from `outline`, by YAML 1.1. Of two equal keys, the last counts.

    Each use of an alias is a copy of its own. Call it inside `yaml_errors`.
    """
    if node.tag:
        return _loaders_value(node)
    if type(node) is ScalarNode:
        text = node.value
        if node.style or text[:1] not in _TYPED_STARTS:
            return text
        try:
            return _plain_value(text)
        except MarkedYAMLError as error:
            error.problem_mark = node.start_mark
            raise
    if type(node) is SequenceNode:
        return [value_of(item) for item in node.value]
    return _mapping_of(node)


def line_of(node: Node, path: Sequence[object]) -> int:
    """The line of the value at a path of keys and positions, or of the nearest one above it."""
    for step in path:
        if isinstance(step, int) and step < len(items_of(node)):
            node = items_of(node)[step]
        elif inner := value_at(node, str(step)):
            node = inner
        else:
            break
    return line_at(node)


def _loaders_value(node: Node) -> Any:
    """What PyYAML makes of it. This is for what is rare, such as a tag."""
    tagged = deepcopy(node)
    for part in walk(tagged):
        is_plain = isinstance(part, ScalarNode) and not part.style
        kind: Any = type(part)
        part.tag = part.tag or _loader().resolve(kind, part.value, (is_plain, False))
    return Loader("").construct_document(tagged)


def _mapping_of(node: Node) -> Any:
    mapping = {}
    merged: list[Node] = []
    for key, value in node.value:
        if type(key) is not ScalarNode:
            raise MarkedYAMLError(problem="found unhashable key", problem_mark=key.start_mark)
        if key.value == "<<" and not key.style:
            if merged:
                return _loaders_value(node)  # PyYAML's versions differ on a repeated `<<`.
            merged += reversed(value.value if type(value) is SequenceNode else [value])
        else:
            mapping[value_of(key)] = value_of(value)
    if not merged:
        return mapping
    inherited: dict[Any, Any] = {}
    for base in merged:
        if not isinstance(base, MappingNode):
            raise MarkedYAMLError(problem="'<<' needs a mapping", problem_mark=base.start_mark)
        if base.tag:
            return _loaders_value(node)
        inherited |= _mapping_of(base)
    return inherited | mapping


@lru_cache(maxsize=16384)
def _plain_value(text: str) -> Any:
    loader = _loader()
    tag = loader.resolve(ScalarNode, text, (True, False))
    return text if tag == _STRING_TAG else Loader("").construct_object(ScalarNode(tag, text))


@lru_cache(maxsize=1)
def _loader() -> Loader:
    return Loader("")
