"""Giving each column and relation its term, in a trace that is to be compared with another."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from sqlglot import exp

from lintage.lineage.tracer.relations import Field, Origin, Relation
from lintage.lineage.tracer.scope import Scope, Source
from lintage.lineage.tracer.terms import Term, Terms

# The arguments of a table that name it, or that are read as steps of their own.
_NAMING = ("this", "db", "catalog", "alias", "joins", "pivots", "laterals", "with_")


def term_of(scope: Scope, node: exp.Expr, skip: tuple[str, ...] = ()) -> Term | None:
    """The term of an expression or a clause that has been read. None unless terms are wanted."""
    terms = scope.terms
    return terms.of(node, partial(_by_name, terms, scope), skip) if terms else None


def learn(scope: Scope, node: exp.Expr, field: Field) -> Field:
    """Note that the node stands for this field."""
    if scope.terms and field.term:
        scope.terms.learn(node, field.term)
    return field


def whole_term(terms: Terms, relation: Relation) -> Term:
    """The term of a relation's rows together with all of their values."""
    values = [field.term or terms.whole for field in relation.fields]
    values += [unlisted_term(terms, origin) for origin in relation.origins if origin.open]
    names = [field.name for field in relation.fields]
    return Term(("whole", names), [relation.rows or terms.whole, *values])


def unlisted_term(terms: Terms, origin: Origin) -> Term:
    """The term of the columns that a `*` takes from a table that is not wholly known."""
    return Term(sorted(origin.hidden), [origin.term("*") if origin.term else terms.whole])


def place_source(scope: Scope, source: Source, node: exp.Expr) -> None:
    """Add a source's rows to the scope's, and mark its columns with its place among the sources.

    A lone source is not marked, so that a CTE which only passes columns on changes nothing.
    """
    terms = scope.terms
    if not terms:
        return
    relation = source.relation
    is_table = isinstance(node, exp.Table) and not isinstance(node.this, exp.Func)
    own_rows = terms.whole if is_table else term_of(scope, node, ("joins", "pivots", "laterals"))
    rows = relation.rows or own_rows or terms.whole
    scope.steps.append(rows)
    if relation.rows and any(value for key, value in node.args.items() if key not in _NAMING):
        scope.steps.append(term_of(scope, node, _NAMING) or terms.whole)  # Such as a sample.
    place = (len(list(scope.outward())), len(scope.steps))

    def placed(term: Term | None, key: str) -> Term:
        term = term or Term(("column", key), [rows])
        return term if scope.has_one_source else Term(place, [term])

    def placed_unlisted(origin: Origin) -> Callable[[str], Term]:
        return lambda key: placed(origin.term(key) if origin.term else None, key)

    def with_term(field: Field) -> Field:
        # A function's columns are told apart by name, and those of anything else are not known.
        term = field.term or (terms.whole if relation.rows else None)
        return replace(field, term=placed(term, field.name.lower()))

    origins = [replace(origin, term=placed_unlisted(origin)) for origin in relation.origins]
    source.relation = Relation(list(map(with_term, relation.fields)), origins)


def _by_name(terms: Terms, scope: Scope, column: exp.Expr) -> Term:
    """A name that was not resolved stands for everything in sight that it could mean."""
    assert isinstance(column, exp.Column)
    keys = [part.name.lower() for part in column.parts]
    candidates: list[Term | None] = []
    for level in scope.outward():
        for key in keys:
            if key in level.outputs:
                candidates.append(level.outputs[key].term)
            for source in level.sources:
                relation = source.relation
                if key in relation.by_name:
                    candidates.append(relation.by_name[key].term)
                candidates += [
                    origin.term(key) if origin.term else None
                    for origin in relation.origins
                    if origin.open
                ]
        if source_named := level.by_name.get(keys[-1]):
            candidates.append(whole_term(terms, source_named.relation))
    # A table's alias is told by its place, since it may be renamed.
    words = [_place_of(scope, key) for key in keys[:-1]] + [part.name for part in column.parts[1:]]
    parts = [candidate or terms.whole for candidate in candidates]
    return Term((words, keys[-1]), parts, column)


def _place_of(scope: Scope, key: str) -> object:
    for depth, level in enumerate(scope.outward()):
        if (source := level.by_name.get(key)) and source in level.sources:
            return depth, level.sources.index(source)
    return key
