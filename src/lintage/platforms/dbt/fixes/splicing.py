"""Carrying a document's changes into its text, at the marks of the nodes around them."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from yaml import MappingNode, Node, ScalarNode

from lintage.errors import LintageError
from lintage.files.yaml import compose
from lintage.platforms.dbt.fixes.diff import Piece, unified_diff
from lintage.platforms.dbt.fixes.document import BREAKS, Document, indent_of
from lintage.platforms.dbt.fixes.layout import Layout
from lintage.platforms.dbt.fixes.nodes import is_new, same
from lintage.platforms.fix_report import FileChange, Unsafe

_UNUSUAL = "its layout is unusual, and the edited text did not read back as intended"


def spliced(document: Document, layout: Layout, line_end: str) -> FileChange:
    """`line_end` is for a file that has none yet. Raises `Unsafe` unless the result is right."""
    if found := re.search(r"\r\n?|\n", document.text):
        line_end = found[0]
    ended = not document.text or document.text.endswith(tuple(BREAKS))
    for cautious, end_it in ((False, ended), (True, ended), (False, True)):
        pieces = _Splicer(document, replace(layout, cautious=cautious), line_end).pieces(end_it)
        text = "".join(after for _, after in pieces)
        with suppress(LintageError):
            if same(document.root, compose(document.path, text)):
                pieces.insert(0, (document.bom, document.bom))
                diff = unified_diff(document.path, pieces, is_new=document.data is None)
                after = (document.bom + text).encode()
                return FileChange(document.path, document.data, after, diff)
    raise Unsafe(_UNUSUAL)


class _Splicer:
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
            # What ends an inner collection comes before what follows it in an outer one.
            for _, lines in sorted(self._above.get(number, ()), key=lambda it: -it[0]):
                pieces.append(("", "".join(line + self._line_end for line in lines)))
            after = "" if number in self._removed else before
            for start, end, text in sorted(self._within.get(number, ()), key=_span)[::-1]:
                after = after[:start] + text + after[end:]
            if after and after[-1] not in BREAKS:
                after += self._line_end
            pieces.append((before, after))
        if not end_it:
            last = max(at for at, (_, after) in enumerate(pieces) if after)
            pieces[last] = pieces[last][0], pieces[last][1].rstrip("\r\n")
        return pieces

    def _add(self, line: int, depth: int, lines: list[str]) -> None:
        self._above[line].append((depth, lines))

    def _in_brackets(self, collection: Node, old: list[Any]) -> None:
        values = dict(old) if isinstance(collection, MappingNode) else {}
        line, column = collection.start_mark.line, collection.start_mark.column + 1
        for at, child in enumerate(collection.value):
            head = _head(child)
            if is_new(head):
                text = ", " * bool(at) + self._layout.inline(child)
                self._within[line].append((column, column, text))
                continue
            mark = values.get(head, head).end_mark
            line, column = mark.line, mark.column
            if head in values and child[1] is not values[head]:
                text = f": {self._layout.inline(child[1])}"
                self._within[line].append((head.end_mark.column, column, text))

    def _in_block(self, collection: Node, old: list[Any]) -> None:
        values = dict(old) if isinstance(collection, MappingNode) else {}
        indent = collection.start_mark.column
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

        at, line = 0, starts[0]
        for child in collection.value:
            head = _head(child)
            if is_new(head):
                self._add(line, self._depth(collection), gap + self._layout.child(child, indent))
                continue
            while _head(old[at]) is not head:
                self._remove(collection, starts[at], ends[at])
                at += 1
            if head in values and child[1] is not values[head]:
                self._fill(head, values[head], child[1])
            at, line = at + 1, ends[at]
        for start, end in zip(starts[at:], ends[at:], strict=True):
            self._remove(collection, start, end, last=True)
        if not collection.value:  # dbt refuses a key with nothing under it.
            mark = self._document.headings[collection].end_mark
            column = self._lines[mark.line].find(":", mark.column) + 1
            self._within[mark.line].append((column, column, " []"))

    def _depth(self, collection: Node) -> int:
        """A list's dashes may be level with the keys of the mapping that holds it."""
        return int(2 * collection.start_mark.column + (not isinstance(collection, MappingNode)))

    def _fill(self, key: Node, old: Node, value: Node) -> None:
        indent, line = key.start_mark.column, key.start_mark.line
        head, rest = self._layout.value(value, indent)
        self._within[line].append((key.end_mark.column, old.end_mark.column, f":{head}"))
        self._add(line + 1, 2 * indent + 1, rest)

    def _remove(self, items: Node, start: int, end: int, last: bool = False) -> None:
        """An item takes with it its comment, and the blank line that set it apart."""
        start = self._document.comment_above(start, items)
        self._removed.update(range(start, end))
        spare = start - 1 if last and not self._layout.cautious else end
        if 0 <= spare < len(self._lines) and not self._lines[spare].strip():
            self._removed.add(spare)

    def _end(self, child: Any, start: int, stop: int, indent: int) -> int:
        """The line after a child's last, and after any comments that are indented as part of it."""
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


def _span(change: tuple[int, int, str]) -> tuple[int, int]:
    return change[:2]


def _is_empty(line: str, block: Node) -> bool:
    """Spaces beyond a block's indentation are part of its text."""
    spaces_count = block.value.rstrip("\n").endswith((" ", "\t"))
    return not (line.rstrip(BREAKS) if spaces_count else line.strip())


def _is_between(line: str, indent: int) -> bool:
    return not line.strip() or (line.lstrip().startswith("#") and indent_of(line) <= indent)
