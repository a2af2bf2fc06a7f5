"""What each engine calls an item of the select list."""

from sqlglot import exp

from lintage.lineage.tracer.engines import Engine

# PostgreSQL names each of these after the expression inside it.
_POSTGRES_WRAPPERS = (exp.Cast, exp.Window, exp.Filter, exp.WithinGroup, exp.Paren, exp.Bracket)
# Functions that sqlglot writes back as they were written.
_PLAIN_CALLS = (exp.Count, exp.Sum, exp.Min, exp.Max, exp.Avg, exp.Lower, exp.Upper, exp.Abs)


def unwrap(node: exp.Expr) -> exp.Expr:
    """The expression without its alias and brackets."""
    while isinstance(node, exp.Alias | exp.Paren):
        node = node.this
    return node


def given_name(node: exp.Expr) -> str | None:
    """The name that the query itself gives an item: its alias, or that of its column."""
    if isinstance(node, exp.Alias):
        return node.alias
    node = unwrap(node)
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        return node.expression.name
    return node.name if isinstance(node, exp.Column) else None


def engine_name(
    engine: Engine, node: exp.Expr, position: int, unnamed_before: int
) -> tuple[str, bool]:
    """The name that the engine gives an item that has none, and whether that is certain."""
    match engine.family:
        case "postgres" | "redshift":
            return _postgres_name(engine, node)
        case "bigquery":
            return f"f{unnamed_before}_", True
        case "trino":
            return f"_col{position}", True
        case "duckdb" if isinstance(node, exp.Count) and isinstance(node.this, exp.Star):
            return "count_star()", True
        case "snowflake":
            return engine.to_sql(node).upper(), _keeps_its_spelling(node)
    text = engine.to_sql(node)
    if isinstance(node, exp.Func) and not isinstance(node, exp.Cast | exp.Case):
        function, bracket, rest = text.partition("(")
        text = function.lower() + bracket + rest
    elif isinstance(node, exp.Binary):
        text = f"({text})"
    return text, engine.family in ("duckdb", "spark") and _keeps_its_spelling(node)


def _keeps_its_spelling(node: exp.Expr) -> bool:
    """Whether sqlglot writes the expression back as it was written."""
    if isinstance(node, _PLAIN_CALLS):
        return isinstance(node.this, exp.Column) and not node.this.table
    return isinstance(node, exp.Literal)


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
        certain = not isinstance(node, exp.Cast) and not isinstance(otherwise, exp.Func)
        return name or "case", certain
    if isinstance(inner, exp.Func) and not isinstance(inner, exp.Binary):
        certain = isinstance(inner, (*_PLAIN_CALLS, exp.Anonymous, exp.Coalesce, exp.RowNumber))
        return engine.to_sql(inner).partition("(")[0].lower(), certain
    if isinstance(node, exp.Cast):
        return engine.to_sql(node.to).partition("(")[0].lower(), False
    return "?column?", isinstance(inner, exp.Literal | exp.Binary | exp.Null)
