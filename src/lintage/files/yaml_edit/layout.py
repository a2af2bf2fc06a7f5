"""New nodes as text, indented as the rest of their file is."""

import re
from itertools import islice
from typing import Any

from msgspec import Struct
from yaml import MappingNode, Node, SequenceNode

from lintage.files.yaml_edit.nodes import STRING, Spelt, is_new, quoted, spelling
from lintage.files.yaml_nodes import walk

_NODES_SAMPLED = 2000


class Layout(Struct):
    """How far a mapping and a list's dash are set in from their key, and an item from its dash."""

    mapping: int = 2
    dash: int = 2
    item: int = 2
    # A block of text can swallow what follows it. This writes none, and adds no blank lines.
    cautious: bool = False

    @classmethod
    def of(cls, root: Node) -> "Layout":
        found: dict[str, int] = {}
        for node in islice(walk(root), _NODES_SAMPLED):
            for key, value in node.value if isinstance(node, MappingNode) else ():
                if is_new(value) or getattr(value, "flow_style", True):
                    continue
                if value.start_mark.line <= key.start_mark.line:  # An anchor, or an alias.
                    continue
                column = value.start_mark.column
                kind = "mapping" if isinstance(value, MappingNode) else "dash"
                found.setdefault(kind, column - key.start_mark.column)
                first = value.value[0] if kind == "dash" and value.value else None
                if first and not is_new(first) and first.start_mark.line == value.start_mark.line:
                    found.setdefault("item", first.start_mark.column - column)
        dash = found.get("dash", 2)
        return cls(max(found.get("mapping", dash), 2), dash, found.get("item", 2))

    def child(self, child: Any, indent: int) -> list[str]:
        """The lines of a mapping's pair, or of a list's item."""
        if isinstance(child, tuple):
            head, rest = self.value(child[1], indent)
            return [f"{' ' * indent}{self.inline(child[0])}:{head}", *rest]
        dash = " " * indent + "-".ljust(self.item)
        if not isinstance(child, MappingNode):
            return [dash + self.inline(child)]
        first, *rest = (line for pair in child.value for line in self.child(pair, len(dash)))
        return [dash + first[len(dash) :], *rest]

    def value(self, node: Node, indent: int) -> tuple[str, list[str]]:
        """What follows the colon of a key at `indent`, and the lines below that."""
        if isinstance(node, Spelt):
            first, *rest = node.lines
            if rest and self.cautious:
                return f" {quoted(node.value)}", []
            return f" {first}", [it and " " * (indent + self.mapping) + it for it in rest]
        if not node.value or getattr(node, "flow_style", False):
            return f" {self.inline(node)}", []
        indent += self.mapping if isinstance(node, MappingNode) else self.dash
        return "", [line for child in node.value for line in self.child(child, indent)]

    def inline(self, child: Any) -> str:
        """As it is written between brackets."""
        if isinstance(child, tuple):
            return ": ".join(map(self.inline, child))
        if isinstance(child, Spelt):
            text = child.lines[0]
            if len(child.lines) == 1 and (child.tag != STRING or re.match("['\"]", text)):
                return text
            return spelling(child.value)
        inner = ", ".join(map(self.inline, child.value))
        return f"[{inner}]" if isinstance(child, SequenceNode) else f"{{{inner}}}"
