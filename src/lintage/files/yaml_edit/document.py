"""One YAML file as nodes that can be changed. A change that is not safe raises `Unsafe`."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from lintage.errors import LintageError
from lintage.files.yaml import compose
from lintage.files.yaml_edit.nodes import Spelt, is_new, new, quoted, same
from lintage.files.yaml_nodes import is_blank, text_of, value_at, walk

BOM = "\ufeff"
# YAML ends a line at each of these.
BREAKS = "\r\n\x85\u2028\u2029"
_LINE = re.compile(f"[^{BREAKS}]*(?:\r\n|[{BREAKS}])|[^{BREAKS}]+")
_SHARED = "an anchor or alias shares that YAML with other places"


class Unsafe(LintageError):
    """An edit is not made. The message says why."""


class Document:
    """`refusal` says why it may only be read. `data` is None for a file that is yet to be made."""

    def __init__(self, path: str, data: bytes | None, refusal: str | None = None) -> None:
        self.path, self.data, self.refusal = path, data, refusal
        try:
            text = (data or b"").decode()
        except UnicodeDecodeError:
            raise LintageError(f"{path}: not UTF-8. Save the file as UTF-8.") from None
        self.bom = BOM if text.startswith(BOM) else ""
        self.text = text.removeprefix(BOM)
        self.root = compose(path, self.text) or new({})
        # What each changed collection held when it was read.
        self.originals: dict[Node, list[Any]] = {}
        # The key of each list that has lost an item.
        self.headings: dict[Node, Node] = {}
        self.rewritten: set[Node] = set()

    @cached_property
    def lines(self) -> list[str]:
        return _LINE.findall(self.text)

    def rewrite(self, collection: Node, children: list[Any]) -> None:
        """Give a collection these pairs or items, even if an alias shares it.

        Of the lines of comment, only those straight above a removed item go.
        """
        self.originals.setdefault(collection, collection.value)
        self.rewritten.add(collection)
        collection.value = children

    def put(self, mapping: Node, keys: Sequence[str], value: object, after: str = "") -> None:
        """Give a value to a nested key that has none. A new key goes last, or `after` another."""
        while len(keys) > 1 and not is_blank(inner := value_at(mapping, keys[0])):
            assert inner
            mapping, keys = inner, keys[1:]
        for key in reversed(keys[1:]):
            value = {key: value}
        if not isinstance(mapping, MappingNode):
            raise Unsafe("its YAML has something else where a mapping belongs")
        names = [key.value for key, _ in mapping.value]
        if len(set(map(str, names))) < len(names):
            raise Unsafe("its YAML has the same key twice")
        if keys[0] in names:
            name, old = mapping.value[index := names.index(keys[0])]
            if old in self._shared:
                raise Unsafe(_SHARED)
            if not is_new(old) and old.end_mark.line != name.start_mark.line:
                raise Unsafe(f"its empty '{keys[0]}' takes several lines")
            self._open(mapping)
            mapping.value[index] = name, new(value)
        else:
            self._open(mapping)
            index = names.index(after) + 1 if after in names else len(names)
            self._insert(mapping, index, (new(keys[0]), new(value)))

    def append(self, mapping: Node, keys: Sequence[str], item: object) -> Node:
        """Add to the list at a nested key, which is made if need be."""
        node, items = new(item), value_at(mapping, *keys)
        if isinstance(items, SequenceNode) and (items.value or items in self.originals):
            self._open(items)
            self._insert(items, len(items.value), node)
        elif is_blank(items):
            self.put(mapping, keys, [node])
        else:
            raise Unsafe(f"its '{keys[-1]}' is not a list")
        return node

    def remove(self, mapping: Node, key: str, item: Node) -> None:
        items = value_at(mapping, key)
        assert isinstance(items, SequenceNode)
        if items.flow_style:
            raise Unsafe("its list is written in brackets")
        if not self._anchored.isdisjoint(walk(item)):
            raise Unsafe(_SHARED)
        if not (heading := next((it for it, value in mapping.value if value is items), None)):
            raise Unsafe(_SHARED)
        line = self.dash_line(item)
        comment = "".join(self.lines[self.comment_above(line, items) : line])
        name = text_of(value_at(item, "name") or item)
        if comment and not re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", comment):
            raise Unsafe("the comment above it may be about it, or about those that follow")
        self._open(items)
        self.headings[items] = heading
        items.value.remove(item)

    def dash_line(self, item: Node) -> int:
        line = item.start_mark.line
        while line and not self.lines[line].lstrip().startswith("-"):
            line -= 1
        return line

    def indent(self, block: Node) -> int:
        """The column of its keys or dashes. Its own mark may be that of an anchor or a tag."""
        if self._first_character(block) not in ("&", "!"):
            return block.start_mark.column
        first = (self.originals.get(block) or block.value)[0]
        if isinstance(block, MappingNode):
            return int(first[0].start_mark.column)
        return indent_of(self.lines[self.dash_line(first)])

    def comment_above(self, line: int, items: Node) -> int:
        """Where the comment on an item starts. One that is set further in ends the item before."""
        is_first, indent = line == items.start_mark.line, self.indent(items)
        while line and (above := self.lines[line - 1]).lstrip().startswith("#"):
            if indent_of(above) > indent and not is_first:
                break
            line -= 1
        return line

    def copy_of(self, node: Node) -> Node:
        """A scalar as it is written here, or a flat list or mapping of them."""
        if isinstance(node, ScalarNode):
            return node if is_new(node) else Spelt(node.tag, node.value, self._source(node))
        if isinstance(node, MappingNode):
            return new({self.copy_of(key): self.copy_of(it) for key, it in node.value})
        return new([self.copy_of(it) for it in node.value])

    def _source(self, node: ScalarNode) -> list[str]:
        start, end = node.start_mark, node.end_mark
        lines = self.lines[start.line : end.line + 1]
        if end.line < len(self.lines):
            lines[-1] = lines[-1][: end.column]
        lines[0] = re.sub(r"^&\S+\s+", "", lines[0][start.column :])
        first, *rest = (line.rstrip("\r\n") for line in lines)
        if node.style in ("|", ">"):
            first = first.partition(" ")[0]  # A comment there is about the original.
        while rest and not rest[-1].strip():
            rest.pop()
        margin = min((indent_of(it) for it in rest if it.strip()), default=0)
        rest = [it[margin:] for it in rest]
        trial = "".join([f"key: {first}\n", *(f"  {it}\n" for it in rest)])
        try:
            # `|+` and `|2` mean something else in another place.
            moves = not re.match(r"[|>]-?[+\d]", first)
            if moves and same(node, value_at(compose(self.path, trial), "key")):
                return [first, *rest]
        except LintageError:
            pass
        return [quoted(node.value)]

    def _open(self, collection: Node) -> None:
        if self.refusal:
            raise Unsafe(self.refusal)
        if is_new(collection) or collection in self.originals:
            return
        if collection in self._shared:
            raise Unsafe(_SHARED)
        if self._first_character(collection) == "!":
            raise Unsafe("its YAML has a tag")
        # An alias has no marks of its own, and in brackets no line says where it ends.
        in_brackets = collection.flow_style  # type: ignore[attr-defined]
        if in_brackets and self._anchored and not self._anchored.isdisjoint(walk(collection)):
            raise Unsafe(_SHARED)
        self.originals[collection] = collection.value[:]

    def _insert(self, collection: Node, index: int, child: Any) -> None:
        # A block of text that ends the file with no line break would gain one if anything followed.
        if index and self._unended is not None:
            last = collection.value[index - 1]
            last = last[1] if isinstance(last, tuple) else last
            index -= not is_new(last) and last in self._unended
        collection.value.insert(index, child)

    @cached_property
    def _unended(self) -> set[Node] | None:
        """Such a block, and what holds it."""
        if self.text.endswith(tuple(BREAKS)) or is_new(self.root):
            return None
        trail = [self.root]
        while not isinstance(node := trail[-1], ScalarNode):
            held = [it[1] if isinstance(it, tuple) else it for it in node.value]
            if not (held := [it for it in held if not is_new(it)]) or held[-1] in trail:
                return None
            trail.append(held[-1])
        ends_file = node.end_mark.line >= len(self.lines) - 1 and node.end_mark.column
        return set(trail) if node.style in ("|", ">") and ends_file else None

    @cached_property
    def _anchored(self) -> set[Node]:
        if "&" not in self.text:
            return set()
        return {it for it in walk(self.root) if not is_new(it) and self._has_anchor(it)}

    @cached_property
    def _shared(self) -> set[Node]:
        return set(walk(*self._anchored))

    def _has_anchor(self, node: Node) -> bool:
        if self._first_character(node) not in ("&", "!"):
            return False
        rest = self.lines[node.start_mark.line][node.start_mark.column :]
        return re.match(r"(!\S*\s+)?&", rest) is not None

    def _first_character(self, node: Node) -> str:
        line, column = node.start_mark.line, node.start_mark.column
        return self.lines[line][column : column + 1] if line < len(self.lines) else ""


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
