"""Reading composed YAML. A node that is missing, or of another kind, reads as empty."""

from collections.abc import Iterator

from yaml import MappingNode, Node, ScalarNode, SequenceNode

NULL_TAG = "tag:yaml.org,2002:null"
_MERGE = "<<"


def pairs_of(node: Node | None) -> dict[str, Node]:
    """A mapping's keys and values, then those that `<<` merges in. Of two keys, the last counts."""
    if not isinstance(node, MappingNode):
        return {}
    pairs: dict[str, Node] = {}
    bases: list[Node] = []
    for key, value in node.value:
        if key.value == _MERGE:
            bases += items_of(value) or [value]
        else:
            pairs[text_of(key)] = value
    for base in bases:
        for name, value in pairs_of(base).items():
            pairs.setdefault(name, value)
    return pairs


def value_at(node: Node | None, *keys: str) -> Node | None:
    """The value at a nested key, as `pairs_of` would give it but quicker."""
    for key in keys:
        if not isinstance(node, MappingNode):
            return None
        # Backwards, because the last of two equal keys counts.
        for name, value in reversed(node.value):
            if name.value == key:
                node = value
                break
            if name.value == _MERGE:
                node = pairs_of(node).get(key)
                break
        else:
            return None
    return node


def is_blank(node: Node | None) -> bool:
    if isinstance(node, ScalarNode):
        return node.tag == NULL_TAG or not node.value.strip()
    return node is None or not node.value


def text_of(node: Node | None) -> str:
    return node.value if isinstance(node, ScalarNode) and node.tag != NULL_TAG else ""


def items_of(node: Node | None) -> list[Node]:
    return node.value if isinstance(node, SequenceNode) else []


def texts_of(node: Node | None) -> list[str]:
    """The texts in a list, without the empty ones. A single text counts as a list of one."""
    texts = [text_of(node), *map(text_of, items_of(node))]
    return [text for text in texts if text]


def named_items(node: Node | None, key: str = "name") -> Iterator[tuple[str, Node]]:
    """The items of a list, each with its name. A bare item is its own name."""
    # One item may stand for a list of one.
    items = [node] if isinstance(node, MappingNode) else items_of(node)
    for item in items:
        name = item if isinstance(item, ScalarNode) else value_at(item, key)
        if isinstance(name, ScalarNode):
            yield name.value, item


def children(node: Node) -> list[Node]:
    """A list's items, or a mapping's keys and values."""
    if isinstance(node, MappingNode):
        return [child for pair in node.value for child in pair]
    return [] if isinstance(node, ScalarNode) else node.value


def walk(*roots: Node) -> Iterator[Node]:
    """Each node once, in the file's order, however many aliases name it."""
    seen = set()
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            yield node
            stack += reversed(children(node))
