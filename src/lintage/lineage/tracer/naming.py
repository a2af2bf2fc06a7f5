"""What each engine calls an item of the select list."""

from sqlglot import exp

from lintage.lineage.tracer.engines import Engine

_POSTGRES_WRAPPERS = (exp.Cast, exp.Window, exp.Filter, exp.WithinGroup, exp.Paren, exp.Bracket)
# Functions that sqlglot writes back as they were written.
_PLAIN_CALLS = (exp.Count, exp.Sum, exp.Min, exp.Max, exp.Avg, exp.Lower, exp.Upper, exp.Abs)


def bare(node: exp.Expr) -> exp.Expr:
    """The expression without its alias and brackets."""
    while isinstance(node, exp.Alias | exp.Paren):
        node = node.this
    return node


def given_name(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Alias):
        return node.alias
    node = bare(node)
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        return node.expression.name
    return node.name if isinstance(node, exp.Column) else None


def engine_name(engine: Engine, node: exp.Expr, position: int, nth: int) -> tuple[str, bool]:
    """The name of the `nth` item that has none, and whether that is certain."""
    match engine.family:
        case "postgres" | "redshift":
            return _postgres_name(engine, node)
        case "bigquery":
            return f"f{nth}_", True
        case "trino":
            return f"_col{position}", True
        case "duckdb" if isinstance(node, exp.Count) and isinstance(node.this, exp.Star):
            return "count_star()", True
        case "snowflake":
            return engine.text(node).upper(), _is_plain(node)
    text = engine.text(node)
    if isinstance(node, exp.Func) and not isinstance(node, exp.Cast | exp.Case):
        function, bracket, rest = text.partition("(")
        text = function.lower() + bracket + rest
    elif isinstance(node, exp.Binary):
        text = f"({text})"
    return text, engine.family in ("duckdb", "spark") and _is_plain(node)


def _is_plain(node: exp.Expr) -> bool:
    return isinstance(node, exp.Literal) or (
        isinstance(node, _PLAIN_CALLS) and isinstance(node.this, exp.Column) and not node.this.table
    )


def _postgres_name(engine: Engine, node: exp.Expr) -> tuple[str, bool]:
    inner = node
    while isinstance(inner, _POSTGRES_WRAPPERS):
        inner = inner.this
    if isinstance(inner, exp.Subquery) and inner.selects:
        inner = inner.selects[0]
    if name := given_name(inner):
        return name, True
    if isinstance(inner, exp.Case):
        otherwise = inner.args.get("default")
        name = given_name(otherwise) if otherwise else None
        return name or "case", not isinstance(node, exp.Cast) and not isinstance(
            otherwise, exp.Func
        )
    if isinstance(inner, exp.Func) and not isinstance(inner, exp.Binary):
        certain = isinstance(inner, (*_PLAIN_CALLS, exp.Anonymous, exp.Coalesce, exp.RowNumber))
        return engine.text(inner).partition("(")[0].lower(), certain
    if isinstance(node, exp.Cast):
        return engine.text(node.to).partition("(")[0].lower(), False
    return "?column?", isinstance(inner, exp.Literal | exp.Binary | exp.Null)
