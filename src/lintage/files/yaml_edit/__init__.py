"""Changing YAML so that its comments and layout survive.

An edit changes composed nodes (`document`), and is then spliced into its text (`splicing`).
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import yaml
from msgspec.json import encode
from msgspec.structs import replace
from yaml import MappingNode, Node

from lintage.files.yaml_edit import nodes
from lintage.files.yaml_edit.document import Document
from lintage.files.yaml_edit.layout import Layout
from lintage.files.yaml_edit.splicing import Splicer
from lintage.files.yaml_nodes import is_blank, named_items, value_at

Entry = Mapping[str, Any]


def edit_list(text: str, key: str, old: Sequence[Entry], new: Sequence[Entry]) -> str:
    """Turn the list at a top-level key from `old` into `new`. Entries are matched by name.

    `text` has plain line feeds, and ends in one. An alias can carry an edit to other entries, so
    the caller must read the result back and compare.
    """
    document = Document(key, text.encode())
    items = value_at(document.root, key)
    if items is None:
        return edit_list(f"{text}\n{key}:\n", key, old, new)
    if isinstance(items, MappingNode):  # One entry stands for a list of one.
        return edit_list(_with_dash(document, items), key, old, new)
    if is_blank(items):
        _edit_mapping(document, document.root, {}, {key: new})
    else:
        _edit_items(document, items, old, new)
    layout = replace(Layout.of(document.root), cautious=True)
    pieces = Splicer(document, layout, "\n").pieces(final_break=True)
    return "".join(after for _, after in pieces)


def _with_dash(document: Document, entry: Node) -> str:
    """The document's text, with a dash before a lone entry to make it a list."""
    lines = list(document.lines)
    number, column = entry.start_mark.line, entry.start_mark.column
    heading = lines[number][:column].rstrip()
    if heading:  # The entry is on its key's line, and moves below it.
        heading += "\n"
    # The entry keeps its column. With no room before it, the dash gets a line of its own.
    dash = "- ".rjust(column) if column > 1 else "-\n "
    lines[number] = heading + dash + lines[number][column:]
    return "".join(lines)


def _edit_items(
    document: Document, items: Node, old: Sequence[Entry], new: Sequence[Entry]
) -> None:
    unmatched = {entry["name"]: entry for entry in new}
    removed = set()
    for (name, item), before in zip(named_items(items), old, strict=True):
        after = unmatched.pop(name, None)
        if after is None:
            removed.add(item)
        elif encode(before) != encode(after):
            _edit_mapping(document, item, before, after)
    if removed or unmatched:
        kept = [item for item in items.value if item not in removed]
        document.rewrite(items, [*kept, *map(_as_nodes, unmatched.values())])


def _edit_mapping(document: Document, mapping: Node, old: Entry, new: Entry) -> None:
    """Turn a mapping from `old` into `new`, leaving the pairs that are the same as they are.

    An entry's keys stay in the user's order. In a mapping inside it the order is data, so it
    follows `new`.
    """
    pairs = {pair[0].value: pair for pair in mapping.value}
    for name in old.keys() - new.keys():
        pairs.pop(name, None)
    for name, value in new.items():
        if name in old and encode(old[name]) == encode(value):
            continue
        key, node = pairs.get(name) or (_as_nodes(name), None)
        if isinstance(node, MappingNode) and name in old and _can_edit_in_place(node, value):
            _edit_mapping(document, node, old[name], value)
            places = {inner: place for place, inner in enumerate(value)}
            node.value.sort(key=lambda pair: places.get(pair[0].value, len(places)))
        else:
            pairs[name] = key, _as_nodes(value)
    document.rewrite(mapping, list(pairs.values()))


def _can_edit_in_place(mapping: MappingNode, new: Entry | None) -> bool:
    """Whether a mapping can be changed key by key, and need not be replaced whole.

    Only whole lines can move, so in brackets the kept keys must come first, in their old order.
    """
    if not new or not mapping.value:
        return False
    kept = [key.value for key, _ in mapping.value if key.value in new]
    return not mapping.flow_style or kept == list(new)[: len(kept)]


def _as_nodes(value: Any) -> Node:
    if isinstance(value, dict):
        return nodes.new_node({_scalar(name): _as_nodes(inner) for name, inner in value.items()})
    if isinstance(value, list | tuple):
        is_flat = not any(isinstance(item, dict) for item in value)
        return nodes.new_node(list(map(_as_nodes, value)), in_brackets=is_flat)
    return _scalar(value)


@lru_cache(maxsize=4096, typed=True)
def _scalar(value: Any) -> Node:
    """A scalar's node, written on one line and quoted only where PyYAML needs it."""
    node = yaml.representer.SafeRepresenter().represent_data(value)
    if not node.value.isprintable():
        return nodes.new_node(value)
    item = yaml.dump([value], Dumper=yaml.CSafeDumper, allow_unicode=True, width=-1)
    return nodes.NewScalar(node.tag, node.value, [item.removeprefix("- ").rstrip()])
