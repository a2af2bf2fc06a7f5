"""Rewriting a template so that it pays for the work that Jinja's sandbox does not see."""

from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from lintage.platforms.dbt.jinja.limits import CHARACTERS_PER_STEP, RenderError

# Filters that no template can name.
SPEND = "<spend>"
WEIGH = "<weigh>"

# Tags whose body may run many times.
_REPEATED = (nodes.For, nodes.Macro, nodes.CallBlock)
_REFUSED = (
    nodes.Extends,
    nodes.Include,
    nodes.Import,
    nodes.FromImport,
    nodes.Block,
    nodes.EvalContextModifier,
)


class Meter(NodeTransformer):
    """Charges for each run of a body, and weighs values that are joined, compared or sliced."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, _REFUSED):
            raise RenderError("it uses a Jinja tag for files or HTML")
        super().generic_visit(node)
        if isinstance(node, _REPEATED):
            steps = sum(map(_cost, node.iter_child_nodes()))
            node.body.insert(0, nodes.ExprStmt(_spending(steps)))
            if isinstance(node, nodes.For) and node.test:  # It also runs for skipped items.
                node.test = nodes.And(_spending(_cost(node.test)), node.test)
        elif isinstance(node, nodes.Concat):
            node.nodes = [_weighed(part) for part in node.nodes]
        elif isinstance(node, nodes.Compare | nodes.Operand):
            node.expr = _weighed(node.expr)
        elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
            return _weighed(node)
        elif isinstance(node, nodes.Tuple) and node.ctx == "load":
            return _weighed(node)  # It may be hashed.
        return node


def _cost(node: nodes.Node) -> int:
    """The steps that it takes to run a node once."""
    if isinstance(node, nodes.TemplateData):
        return 1 + len(node.data) // CHARACTERS_PER_STEP
    # An inner body pays for itself.
    inner = node.iter_child_nodes(exclude=("body",) if isinstance(node, _REPEATED) else None)
    return 1 + sum(map(_cost, inner))


def _spending(steps: int) -> nodes.Expr:
    return _filter(SPEND, nodes.Const(steps))


def _weighed(node: nodes.Expr) -> nodes.Expr:
    return node if isinstance(node, nodes.Const) else _filter(WEIGH, node)


def _filter(name: str, node: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(node, name, [], [], None, None)
