"""Carrying a document's changes into its text, at the marks of the nodes around them."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from yaml import MappingNode, Node, ScalarNode

from lintage.errors import LintageError
from lintage.files.yaml import compose
from lintage.files.yaml_edit.document import BREAKS, Document, Unsafe, indent_of
from lintage.files.yaml_edit.layout import Layout
from lintage.files.yaml_edit.nodes import is_new, same

# Some text, and what it becomes.
Piece = tuple[str, str]
# A line and a column.
_Place = tuple[int, int]

_UNUSUAL = "its layout is unusual, and the edited text did not read back as intended"
_ALIAS = re.compile(r"\s*:\s*\*[^\s,\]}]+")
_COMMA = re.compile(r" *, *")
_COMMENTED_OUT_ITEM = re.compile(r"[\s#]*- +(\{|\w+:)")


def spliced(document: Document, layout: Layout, line_end: str) -> list[Piece]:
    """`line_end` is for a file that has none yet. Raises `Unsafe` unless the result is right."""
    if found := re.search(r"\r\n?|\n", document.text):
        line_end = found[0]
    ended = not document.text or document.text.endswith(tuple(BREAKS))
    for cautious, end_it in ((False, ended), (True, ended), (False, True)):
        pieces = Splicer(document, replace(layout, cautious=cautious), line_end).pieces(end_it)
        text = "".join(after for _, after in pieces)
        with suppress(LintageError):
            if same(document.root, compose(document.path, text)):
                return [(document.bom, document.bom), *pieces]
    raise Unsafe(_UNUSUAL)


class Splicer:
    def __init__(self, document: Document, layout: Layout, line_end: str) -> None:
        self._document, self._lines = document, document.lines
        self._layout, self._line_end = layout, line_end
        # By line: what replaces a span of its columns, and what goes above it at which depth.
        self._within: defaultdict[int, list[tuple[int, int, str]]] = defaultdict(list)
        self._above: defaultdict[int, list[tuple[int, list[str]]]] = defaultdict(list)
        self._removed: set[int] = set()
        if is_new(document.root):
            for at, pair in enumerate(document.root.value):
                self._add(len(self._lines), 0, [""] * bool(at) + layout.child(pair, 0))
        for collection, old in document.originals.items():
            if collection.flow_style:  # type: ignore[attr-defined]
                self._in_brackets(collection, old)
            else:
                self._in_block(collection, old)

    def pieces(self, end_it: bool) -> list[Piece]:
        pieces: list[Piece] = []
        for number, before in enumerate([*self._lines, ""]):
            if number in self._above:
                # What ends an inner collection comes before what follows it in an outer one.
                for _, lines in sorted(self._above[number], key=lambda added: -added[0]):
                    pieces.append(("", "".join(line + self._line_end for line in lines)))
            after = self._edited(number) if number in self._within else before
            if after and after[-1] not in BREAKS:
                after += self._line_end
            pieces.append((before, "" if number in self._removed else after))
        if not end_it:
            last = max(at for at, (_, after) in enumerate(pieces) if after)
            pieces[last] = pieces[last][0], pieces[last][1].rstrip("\r\n")
        return pieces

    def _add(self, line: int, depth: int, lines: list[str]) -> None:
        self._above[line].append((depth, lines))

    def _edited(self, number: int) -> str:
        """A line with its spans replaced. One that they leave empty is dropped."""
        line, parts, done = self._lines[number], [], 0
        for start, end, text in sorted(self._within[number], key=lambda change: change[:2]):
            parts += [line[done:start], text]
            done = end
        edited = "".join(parts) + line[done:]
        return edited if edited.strip() else ""

    def _replace(self, start: _Place, end: _Place, text: str = "") -> None:
        for number in range(start[0], end[0] + 1):
            line = self._lines[number]
            first = start[1] if number == start[0] else indent_of(line)
            last = end[1] if number == end[0] else len(line.rstrip(BREAKS))
            self._within[number].append((first, last, text if number == start[0] else ""))

    def _after(self, child: Any) -> _Place:
        """Where a pair, a key or an item ends. An alias has only the marks of its anchor."""
        key, value = child if isinstance(child, tuple) else (child, child)
        line, column = key.end_mark.line, key.end_mark.column
        if key is not value and (alias := _ALIAS.match(self._lines[line], column)):
            return line, alias.end()
        return value.end_mark.line, value.end_mark.column

    def _in_brackets(self, collection: Node, old: list[Any]) -> None:
        written = {_head(child): child for child in old}
        place = collection.start_mark.line, collection.start_mark.column + 1
        for at, child in enumerate(collection.value):
            head = _head(child)
            if is_new(head):
                self._replace(place, place, (", " if at else "") + self._layout.inline(child))
                continue
            place = self._after(written[head])
            if child != written[head]:
                self._replace(self._after(head), place, f": {self._layout.inline(child[1])}")

        # A removed child takes the comma before it, or the one after if it starts its line.
        kept, kept_line, previous = set(map(_head, collection.value)), -1, place
        for head, child in written.items():
            start, end = (head.start_mark.line, head.start_mark.column), self._after(child)
            if head in kept:
                kept_line = end[0]
            elif kept_line == start[0]:
                self._replace(previous, end)
            else:
                comma = _COMMA.match(self._lines[end[0]], end[1])
                self._replace(start, (end[0], comma.end()) if comma else end)
            previous = end

    def _in_block(self, collection: Node, old: list[Any]) -> None:
        document, values = self._document, dict(old) if isinstance(collection, MappingNode) else {}
        indent = document.indent(collection)
        limit = min(collection.end_mark.line, len(self._lines))
        starts = [key.start_mark.line for key in values] or [
            number
            for number in range(collection.start_mark.line, limit)
            if self._lines[number].startswith(" " * indent + "-")
        ]
        if len(starts) != len(old):
            raise Unsafe(_UNUSUAL)
        ends = [
            self._end(child, start, stop, indent)
            for child, start, stop in zip(old, starts, [*starts[1:], limit], strict=True)
        ]
        is_spaced = len(old) > 1 and not (self._layout.cautious or self._lines[ends[-2]].strip())
        gap = [""] * (is_spaced and (not values or collection is self._document.root))

        # A list's dashes may be level with the keys of the mapping that holds it.
        depth = 2 * indent + (0 if values else 1)

        places = {_head(child): place for place, child in enumerate(old)}
        at, line = 0, starts[0]
        if collection in document.rewritten:
            line = document.comment_above(line, collection)
        for child in collection.value:
            if is_new(head := _head(child)):
                self._add(line, depth, gap + self._layout.child(child, indent))
                continue
            place = places.pop(head)
            if child != old[place]:
                self._fill(old[place], child[1], ends[place])
            if place < at:  # It now follows one that it used to precede.
                moved = range(document.comment_above(starts[place], collection), ends[place])
                left = (self._edited(number) for number in moved if number not in self._removed)
                self._add(line, depth, [text.rstrip(BREAKS) for text in left])
                self._removed.update(moved)
            else:
                at, line = place + 1, ends[place]
        for place in places.values():
            self._remove(collection, old[place], starts[place], ends[place], last=place >= at)

        dash = self._lines[starts[0]][:indent]
        if values and old[0][0] in places and dash.strip():  # The removed key had the item's dash.
            first = collection.value[0][0].start_mark.line
            self._replace((first, 0), (first, indent), dash)
        if not collection.value and collection in document.headings:  # Or it would read as null.
            line, column = self._after(document.headings[collection])
            colon = line, self._lines[line].find(":", column) + 1
            self._replace(colon, colon, " []")

    def _fill(self, pair: tuple[Node, Node], value: Node, stop: int) -> None:
        """Put a value in place of the pair's own."""
        key, old = pair
        indent, line, end = key.start_mark.column, key.start_mark.line, self._after(pair)
        if end[0] > line:
            self._removed.update(range(line + 1, self._end(pair, line, stop)))
            text = self._lines[line].rstrip(BREAKS)
            starts_below = old.start_mark.line > line
            end = line, text.find(":", key.end_mark.column) + 1 if starts_below else len(text)
        head, rest = self._layout.value(value, indent)
        self._replace(self._after(key), end, f":{head}")
        self._add(line + 1, 2 * indent + 1, rest)

    def _remove(self, collection: Node, child: Any, start: int, end: int, last: bool) -> None:
        """An item takes with it its comment, and the blank line that set it apart."""
        top = self._document.comment_above(start, collection)
        if collection in self._document.rewritten:
            is_of_another = any(map(_COMMENTED_OUT_ITEM.match, self._lines[top:start]))
            top = start if is_of_another or isinstance(child, tuple) else top
            self._removed.update(range(top, self._end(child, start, end)))
            return
        self._removed.update(range(top, end))
        spare = top - 1 if last and not self._layout.cautious else end
        if 0 <= spare < len(self._lines) and not self._lines[spare].strip():
            self._removed.add(spare)

    def _end(self, child: Any, start: int, stop: int, indent: float = math.inf) -> int:
        """The line after a child's last, and after any comments that are set in beyond `indent`."""
        originals, seen = self._document.originals, set()
        node = child[1] if isinstance(child, tuple) else child
        while not (isinstance(node, ScalarNode) or node.flow_style or node in seen):
            seen.add(node)
            node = originals.get(node, node.value)[-1]
            node = node[1] if isinstance(node, tuple) else node
        # Inside a text, a line may be blank or start with #. `|+` also owns the blank lines after.
        floor = max(node.end_mark.line + bool(node.end_mark.column), start + 1)
        if getattr(node, "style", None) in ("|", ">"):
            header = self._lines[node.start_mark.line][node.start_mark.column :]
            while not re.search(r"[|>]\d?\+", header) and _is_empty(self._lines[floor - 1], node):
                floor -= 1
        while stop > floor and _is_between(self._lines[stop - 1], indent):
            stop -= 1
        return stop


def _head(child: Any) -> Node:
    node: Node = child[0] if isinstance(child, tuple) else child
    return node


def _is_empty(line: str, block: Node) -> bool:
    """Spaces beyond a block's indentation are part of its text."""
    spaces_count = block.value.rstrip("\n").endswith((" ", "\t"))
    return not (line.rstrip(BREAKS) if spaces_count else line.strip())


def _is_between(line: str, indent: float) -> bool:
    return not line.strip() or (line.lstrip().startswith("#") and indent_of(line) <= indent)
