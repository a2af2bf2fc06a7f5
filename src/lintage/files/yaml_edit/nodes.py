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
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Spelt(ScalarNode):
    """A new scalar. `lines` are its text; those after the first are indented when written."""

    def __init__(self, tag: str, value: str, lines: Sequence[str]) -> None:
        super().__init__(tag, value)
        self.lines = lines


def quoted(text: str) -> str:
    literal = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda it: f"\\u{ord(it[0]):04x}", literal)


@lru_cache(maxsize=4096)
def spelling(text: str) -> str:
    """Quoted where YAML would take it for anything but this text."""
    is_word = text.lower() in ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
    return text if _PLAIN.fullmatch(text) and not is_word else quoted(text)


def new(value: object, in_brackets: bool = False) -> Node:
    """The nodes for plain data, which may hold nodes."""
    if isinstance(value, Node):
        return value
    if isinstance(value, dict):
        pairs = [(new(key), new(it)) for key, it in value.items()]
        return MappingNode(Resolver.DEFAULT_MAPPING_TAG, pairs)
    if isinstance(value, list):
        items = [new(item) for item in value]
        return SequenceNode(Resolver.DEFAULT_SEQUENCE_TAG, items, flow_style=in_brackets)
    if isinstance(value, int):
        kind, text = "bool" if isinstance(value, bool) else "int", str(value).lower()
        return Spelt(f"tag:yaml.org,2002:{kind}", text, [text])
    return Spelt(STRING, str(value), [spelling(str(value))])


def is_new(node: Node) -> bool:
    return node.start_mark is None


def same(intended: Node, found: Node | None) -> bool:
    if found is None:
        return False
    seen, stack = set(), [(intended, found)]
    while stack:
        left, right = pair = stack.pop()
        if left.tag != right.tag or left.id != right.id or len(left.value) != len(right.value):  # type: ignore[attr-defined]
            return False
        if isinstance(left, ScalarNode):
            if left.value != right.value:
                return False
        elif pair not in seen:
            seen.add(pair)
            stack += zip(children(left), children(right), strict=True)
    return True
