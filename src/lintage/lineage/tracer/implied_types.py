"""The very type that an engine gives an expression with no cast, in the plainest cases."""

from sqlglot import exp

from lintage.lineage.scalars import scalar
from lintage.lineage.tracer.scope import Scope
from lintage.lineage.type_syntax import parse

_MAX_DEPTH = 10
_COUNTS = (exp.Count, exp.RowNumber, exp.Rank, exp.DenseRank)
_COUNTING_IN_BIGINT = {"duckdb", "postgres", "redshift", "trino", "spark", "bigquery"}
# The engines whose arithmetic is followed, and what each makes of a sum of these integers.
_SUMS = {
    "duckdb": {"INTEGER": "HUGEINT", "BIGINT": "HUGEINT", "HUGEINT": "HUGEINT"},
    "postgres": {"INTEGER": "BIGINT"},
}
# From the narrowest.
_INTEGERS = ("INTEGER", "BIGINT", "HUGEINT")
_INTEGER_DIGITS = 9


def implied_type(scope: Scope, node: exp.Expr, depth: int = 0) -> str | None:
    """The type of a numeric expression whose columns have been read, or None if it is not sure."""
    engine = scope.engine.family
    if depth > _MAX_DEPTH or not scope.engine.has_its_familys_types:
        return None
    if isinstance(node, exp.Paren | exp.Window | exp.Filter | exp.Min | exp.Max):
        return implied_type(scope, node.this, depth + 1)
    if isinstance(node, _COUNTS):
        return "BIGINT" if engine in _COUNTING_IN_BIGINT else None
    if engine not in _SUMS:
        return None
    if field := scope.resolved.get(id(node)):
        return _integer_type(field.type, engine) if field.type else field.implied_type
    if isinstance(node, exp.Cast):
        return _integer_type(scope.engine.to_sql(node.to), engine)
    if isinstance(node, exp.Literal):
        is_small = not node.is_string and node.name.isdigit() and len(node.name) <= _INTEGER_DIGITS
        return "INTEGER" if is_small else None
    if isinstance(node, exp.Sum):
        return _SUMS[engine].get(implied_type(scope, node.this, depth + 1) or "")
    if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div):
        sides = [implied_type(scope, side, depth + 1) for side in (node.left, node.right)]
        ranks = [_INTEGERS.index(side) for side in sides if side in _INTEGERS]
        if len(ranks) == len(sides):
            is_fraction = isinstance(node, exp.Div) and engine == "duckdb"
            return "DOUBLE" if is_fraction else _INTEGERS[max(ranks)]
    return None


def _integer_type(written: str, engine: str) -> str | None:
    name = scalar(parse(written), engine).name.upper()
    return name if name in _INTEGERS else None
