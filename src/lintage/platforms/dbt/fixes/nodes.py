"""Reading composed YAML, and making the nodes that are added to it."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.resolver import Resolver

from lintage.platforms.yaml_entries import value_of

STRING, _NULL = Resolver.DEFAULT_SCALAR_TAG, "tag:yaml.org,2002:null"
# Safe without quotes in any context. dbt 2 reads YAML 1.2, so nothing here starts like a number.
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


def new(value: object) -> Node:
    """The nodes for plain data, which may hold nodes."""
    if isinstance(value, Node):
        return value
    if isinstance(value, dict):
        pairs = [(new(key), new(it)) for key, it in value.items()]
        return MappingNode(Resolver.DEFAULT_MAPPING_TAG, pairs)
    if isinstance(value, list):
        return SequenceNode(Resolver.DEFAULT_SEQUENCE_TAG, [new(it) for it in value])
    if isinstance(value, int):
        kind, text = "bool" if isinstance(value, bool) else "int", str(value).lower()
        return Spelt(f"tag:yaml.org,2002:{kind}", text, [text])
    return Spelt(STRING, str(value), [spelling(str(value))])


def is_new(node: Node) -> bool:
    return node.start_mark is None


def is_blank(node: Node | None) -> bool:
    if isinstance(node, ScalarNode):
        return node.tag == _NULL or not node.value.strip()
    return node is None or not node.value


def is_templated(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


def at(node: Node | None, *keys: str) -> Node | None:
    for key in keys:
        node = value_of(node, key)
    return node


def text_of(node: Node | None) -> str:
    return node.value if isinstance(node, ScalarNode) and node.tag != _NULL else ""


def items_of(node: Node | None) -> list[Node]:
    return node.value if isinstance(node, SequenceNode) else []


def texts_of(node: Node | None) -> list[str]:
    """A list of texts, or the one that stands for it."""
    return list(filter(None, [text_of(node), *map(text_of, items_of(node))]))


def pairs_of(node: Node | None) -> dict[str, Node]:
    """A mapping's keys and values, with those that `<<` merges in."""
    found: dict[str, Node] = {}
    mappings = [node]
    for mapping in mappings:
        for key, value in mapping.value if isinstance(mapping, MappingNode) else ():
            if key.value == "<<":
                mappings += [it for it in items_of(value) or [value] if it not in mappings]
            else:
                found.setdefault(text_of(key), value)
    return found


def children(node: Node) -> list[Node]:
    if isinstance(node, MappingNode):
        return [it for pair in node.value for it in pair]
    return items_of(node)


def walk(*roots: Node) -> Iterator[Node]:
    """Each node once, in the file's order, however many aliases name it."""
    seen, stack = set(), list(reversed(roots))
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            yield node
            stack += reversed(children(node))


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
