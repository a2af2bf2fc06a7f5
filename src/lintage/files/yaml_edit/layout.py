"""New nodes as text, indented as the rest of their file is."""

from itertools import islice
from typing import Any

from msgspec import Struct
from yaml import MappingNode, Node, SequenceNode

from lintage.files.yaml_edit.nodes import STRING, NewScalar, is_new, quoted, spelling
from lintage.files.yaml_nodes import walk

_NODES_SAMPLED = 2000


class Layout(Struct):
    """How a file is indented."""

    mapping_indent: int = 2  # From a key to the keys under it.
    dash_indent: int = 2  # From a key to the dashes of its list.
    item_indent: int = 2  # From a dash to its item.
    # Write no block of text, which can swallow what follows it, and add no blank lines.
    cautious: bool = False

    @classmethod
    def of(cls, root: Node) -> "Layout":
        """The layout of the first nested mapping and list in a document."""
        found: dict[str, int] = {}
        for node in islice(walk(root), _NODES_SAMPLED):
            if not isinstance(node, MappingNode):
                continue
            for key, value in node.value:
                if is_new(value) or getattr(value, "flow_style", True):  # Or it is a scalar.
                    continue
                start = value.start_mark
                if start.line <= key.start_mark.line:  # An anchor, or an alias.
                    continue
                if isinstance(value, MappingNode):
                    found.setdefault("mapping", start.column - key.start_mark.column)
                    continue
                found.setdefault("dash", start.column - key.start_mark.column)
                first = value.value[0] if value.value else None
                if first and not is_new(first) and first.start_mark.line == start.line:
                    found.setdefault("item", first.start_mark.column - start.column)
        dash_indent = found.get("dash", 2)
        mapping_indent = max(found.get("mapping", dash_indent), 2)
        return cls(mapping_indent, dash_indent, found.get("item", 2))

    def child_lines(self, child: Any, indent: int) -> list[str]:
        """The lines of a mapping's pair, or of a list's item."""
        margin = " " * indent
        if isinstance(child, tuple):
            key, value = child
            after_colon, below = self.value_text(value, indent)
            return [f"{margin}{self.inline(key)}:{after_colon}", *below]
        dash = margin + "-".ljust(self.item_indent)
        if not isinstance(child, MappingNode):
            return [dash + self.inline(child)]
        lines = [line for pair in child.value for line in self.child_lines(pair, len(dash))]
        first, *rest = lines
        return [dash + first[len(dash) :], *rest]

    def value_text(self, node: Node, indent: int) -> tuple[str, list[str]]:
        """A value as text: what follows the colon of its key at `indent`, and the lines below."""
        if isinstance(node, NewScalar):
            first, *rest = node.lines
            if not rest:
                return f" {first}", []
            if self.cautious:
                return f" {quoted(node.value)}", []
            margin = " " * (indent + self.mapping_indent)
            return f" {first}", [margin + line if line else "" for line in rest]
        if not node.value or getattr(node, "flow_style", False):
            return f" {self.inline(node)}", []
        indent += self.mapping_indent if isinstance(node, MappingNode) else self.dash_indent
        return "", [line for child in node.value for line in self.child_lines(child, indent)]

    def inline(self, child: Any) -> str:
        """A node or a pair on one line, as it is written between brackets."""
        if isinstance(child, tuple):
            return ": ".join(map(self.inline, child))
        if isinstance(child, NewScalar):
            text = child.lines[0]
            # A text with no quotes may be safe on a line of its own, and not in brackets.
            if len(child.lines) == 1 and (child.tag != STRING or text.startswith(("'", '"'))):
                return text
            return spelling(child.value)
        inner = ", ".join(map(self.inline, child.value))
        return f"[{inner}]" if isinstance(child, SequenceNode) else f"{{{inner}}}"
