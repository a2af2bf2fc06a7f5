"""Building a struct, and taking a field from one."""

from msgspec.structs import replace
from sqlglot import exp

from lintage.lineage.tracer.relations import Field
from lintage.lineage.tracer.scope import Scope


def member_of(scope: Scope, struct: Field, name: str) -> Field:
    """A struct's field. If its fields are known and this is not among them, that is a fault."""
    if struct.members and struct.family == "struct":
        if member := struct.members.by_name.get(name.lower()):
            scope.findings.reads.update(dict.fromkeys(member.via_star))
            # Its term was that of another step, so the struct's own has to stand for it.
            from_rows = member.from_rows or struct.from_rows
            return replace(member, term=None, via_star=(), from_rows=from_rows)
        if scope.engine.has_strict_structs:
            scope.findings.misuse(f"there is no field {name} in {struct.name or 'a row'}", [struct])
    return Field(name, parents=struct.parents, from_rows=struct.from_rows)


def follow_members(scope: Scope, node: exp.Expr, field: Field) -> Field:
    """The part of a column that is used, where it stands in `(address).zip` or `address['zip']`."""
    scope.resolved[id(node)] = field
    while field.members and node.arg_key == "this" and (outer := node.parent):
        if name := _member_name(outer):
            field = member_of(scope, field, name)
        elif not isinstance(outer, exp.Paren):
            break
        node = outer
        scope.resolved[id(node)] = field
    return field


def named_items(node: exp.Struct) -> dict[str, exp.Expr] | None:
    """The expression for each field of a struct literal, if every one has a name of its own."""
    items = {}
    for item in node.expressions:
        if isinstance(item, exp.PropertyEQ):
            items[item.this.name] = item.expression
        elif isinstance(item, exp.Alias):
            items[item.alias] = item.this
        elif isinstance(item, exp.Column) and not item.is_star:
            items[item.name] = item
    return items if items and len(items) == len(node.expressions) else None


def _member_name(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        return node.expression.name
    if isinstance(node, exp.StructExtract) and node.expression.is_string:
        return str(node.expression.name)
    if isinstance(node, exp.Bracket) and len(node.expressions) == 1:
        return node.expressions[0].name if node.expressions[0].is_string else None
    return None
