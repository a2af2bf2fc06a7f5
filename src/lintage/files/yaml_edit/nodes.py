"""The nodes that an edit adds to a document."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.resolver import Resolver

from lintage.files.yaml_nodes import children

STRING = Resolver.DEFAULT_SCALAR_TAG
# Safe without quotes in any context. Nothing here starts like a number, for YAML 1.2's sake.
_PLAIN = re.compile(r"[^\W\d][\w.-]*(?: [\w.-]+)*")
# JSON leaves these as they are, and YAML needs them escaped.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_KEYWORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")


class NewScalar(ScalarNode):
    """A scalar that an edit adds, with the text to write for it."""

    def __init__(self, tag: str, value: str, lines: Sequence[str]) -> None:
        super().__init__(tag, value)
        self.lines = lines  # Those after the first are indented when they are written.


def quoted(text: str) -> str:
    literal = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", literal)


@lru_cache(maxsize=4096)
def spelling(text: str) -> str:
    """The text as YAML, quoted if it could otherwise be read as anything else."""
    is_plain = _PLAIN.fullmatch(text) and text.lower() not in _KEYWORDS
    return text if is_plain else quoted(text)


def new_node(value: object, in_brackets: bool = False) -> Node:
    """The nodes for plain data, which may hold nodes."""
    if isinstance(value, Node):
        return value
    if isinstance(value, dict):
        pairs = [(new_node(key), new_node(inner)) for key, inner in value.items()]
        return MappingNode(Resolver.DEFAULT_MAPPING_TAG, pairs)
    if isinstance(value, list):
        items = [new_node(item) for item in value]
        return SequenceNode(Resolver.DEFAULT_SEQUENCE_TAG, items, flow_style=in_brackets)
    if isinstance(value, int):
        kind = "bool" if isinstance(value, bool) else "int"
        text = str(value).lower()
        return NewScalar(f"tag:yaml.org,2002:{kind}", text, [text])
    return NewScalar(STRING, str(value), [spelling(str(value))])


def is_new(node: Node) -> bool:
    """Whether an edit made the node, so that it has no place in the text yet."""
    return node.start_mark is None


def same_data(intended: Node, found: Node | None) -> bool:
    """Whether two nodes hold the same data in the same order, however it is written."""
    if found is None:
        return False
    seen = set()  # Aliases can repeat a node, or put it inside itself.
    stack = [(intended, found)]
    while stack:
        pair = stack.pop()
        left, right = pair
        if left.tag != right.tag or left.id != right.id:  # type: ignore[attr-defined]
            return False
        if len(left.value) != len(right.value):
            return False
        if isinstance(left, ScalarNode):
            if left.value != right.value:
                return False
        elif pair not in seen:
            seen.add(pair)
            stack += zip(children(left), children(right), strict=True)
    return True
