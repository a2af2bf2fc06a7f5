"""Which columns a SELECT makes unique together. Any doubt gives no answer."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from sqlglot import exp

from lintage.lineage.tracer.naming import bare, given_name
from lintage.lineage.tracer.relations import Key, Relation
from lintage.lineage.tracer.scope import Scope, Source

# Functions that give several rows for one, even in a select list.
_MULTIPLIES = re.compile(
    "unnest|unlist|explod|inline|^stack$|series|subscripts|to_?table|arrayjoin|json.*keys"
)
_AGGREGATES = (exp.AggFunc, exp.Filter, exp.WithinGroup)
# What makes two expressions the same: a column's source and name, or else the whole tree.
_Term = tuple[Source | None, str] | exp.Expr


def set_grain(node: exp.Select, scope: Scope, output: Relation) -> None:
    """Sets the output's `grain` and `ranks`."""
    if len(output.by_name) < len(output.fields) or node.args.get("kind"):
        return  # Its names do not tell its columns apart, or it gives one struct.
    select = _Select(node, scope, output)
    keys, ranks = [it for it in select.candidates() if it is not None], select.ranks()
    if (keys or ranks) and select.multiplies():
        keys, ranks = [], {}
    if (distinct := select.distinct()) is not None:
        keys.append(distinct)
    output.grain, output.ranks = min(keys, key=len, default=None), ranks
    output.one_row |= output.grain == ()


class _Select:
    def __init__(self, node: exp.Select, scope: Scope, output: Relation) -> None:
        self._args, self._items = node.args, node.expressions
        self._scope, self._output = scope, output
        self._only = scope.sources[0] if len(scope.sources) == 1 else None
        reshaped = any(map(node.args.get, ("joins", "laterals", "group", "connect")))
        # The table of which each row gives at most one row here.
        self._input = None if reshaped else self._only

    def candidates(self) -> Iterator[Key | None]:
        if group := self._args.get("group"):
            yield self._grouped(group)
        elif not self._scope.sources or self._is_one_total():
            yield ()
        for rank in _held_to_one(self._args.get("qualify")):
            yield self._partition(self._meant(rank))
        if self._input:
            table = self._input.relation
            yield self._carried(table.grain)
            for rank in _held_to_one(self._args.get("where")) if table.ranks else ():
                if isinstance(term := self._term(rank), tuple) and term[0] is self._input:
                    yield self._carried(table.ranks.get(term[1]))

    def ranks(self) -> dict[str, Key]:
        found = {
            name: self._partition(value)
            for name, value in self._values.items()
            if isinstance(value, exp.Window)
        }
        for rank, partition in self._input.relation.ranks.items() if self._input else ():
            if name := self._name((self._input, rank)):
                found[name] = self._carried(partition)
        return {name: key for name, key in found.items() if key is not None}

    def distinct(self) -> Key | None:
        if not (distinct := self._args.get("distinct")):
            return None
        if on := distinct.args.get("on"):
            return None if self.multiplies() else _whole(map(self._listed, on.expressions))
        return None if self._output.open else tuple(self._all())

    def multiplies(self) -> bool:
        # PostgreSQL has many such functions, and lets anyone add more.
        wary = self._scope.engine.family == "postgres"
        return any(
            (wary or _MULTIPLIES.search(it.name.lower()))
            if isinstance(it, exp.Anonymous)
            else _MULTIPLIES.search(it.key)
            for item in self._items
            for it in _outside(item, exp.Query)
            if isinstance(it, exp.Func)
        )

    def _all(self) -> Iterator[str]:
        return (it.name.lower() for it in self._output.fields)

    def _grouped(self, group: exp.Group) -> Key | None:
        if any(value for key, value in group.args.items() if key not in ("expressions", "all")):
            return None  # Subtotals repeat a key, with nulls.
        if group.expressions:
            return _whole(map(self._listed, group.expressions))
        if self._output.open or self._output.has_guesses:
            return None
        keys = dict.fromkeys(self._all())
        for name, value in self._values.items():
            loose = [it for it in _outside(value, *_AGGREGATES) if isinstance(it, exp.Column)]
            if not loose:
                del keys[name]
            elif value.find(exp.Window, *_AGGREGATES):
                # An engine may group by a column that stands beside an aggregate.
                if not all(map(self._listed, loose)):
                    return None
                del keys[name]
        return tuple(keys) if keys or self._is_one_total() else None

    def _is_one_total(self) -> bool:
        if any(isinstance(it.unalias(), exp.Column | exp.Star) for it in self._items):
            return False
        return any(
            # SQLite's max(a, b) is no aggregate.
            isinstance(it, exp.AggFunc)
            and not (isinstance(it, exp.Max | exp.Min) and it.expressions)
            for item in self._items
            for it in _outside(item, exp.Window, exp.Query)
        )

    def _partition(self, node: exp.Expr | None) -> Key | None:
        if (
            not (isinstance(node, exp.Window) and isinstance(node.this, exp.RowNumber))
            or node.alias
        ):
            return None
        return _whole(map(self._selected, node.args.get("partition_by") or ()))

    def _carried(self, key: Key | None) -> Key | None:
        return None if key is None else _whole(self._name((self._input, it)) for it in key)

    def _listed(self, node: exp.Expr) -> str | None:
        """The output column that an item of GROUP BY or DISTINCT ON means."""
        if not (isinstance(node, exp.Literal) and node.is_int):
            return self._selected(node)
        fields, at = self._output.fields, int(node.name)
        if self._output.open or self._args.get("exclude") or not 0 < at <= len(fields):
            return None
        return fields[at - 1].name.lower()

    def _selected(self, node: exp.Expr) -> str | None:
        meant = self._meant(node)
        return None if meant is None else self._name(self._term(meant))

    def _meant(self, node: exp.Expr) -> exp.Expr | None:
        """Looks through an alias. Engines differ on a name that is a table's column as well."""
        node = bare(node)
        name = node.name.lower() if isinstance(node, exp.Column) and not node.table else ""
        if (value := self._values.get(name)) is None or self._term(value) == self._term(node):
            return node
        tables = [it.relation for it in self._scope.sources]
        return None if any(it.open or name in it.by_name for it in tables) else value

    def _term(self, node: exp.Expr) -> _Term:
        if not isinstance(node, exp.Column):
            return node
        name = node.name.lower()
        if node.table:
            source = self._scope.by_name.get(node.table.lower())
            return (source, name) if source else node
        holders = [it for it in self._scope.sources if name in it.relation.by_name]
        # What USING merged need not be either side's value.
        sure = len(holders) == 1 and name not in self._scope.merged
        return holders[0] if sure else self._only, name

    def _name(self, term: _Term) -> str | None:
        """The output column that holds just this."""
        if name := self._names.get(term):
            return name
        if not (isinstance(term, tuple) and self._only and term[0] is self._only):
            return None
        stars = [it for it in self._items if it.is_star]
        name = _through(stars[0], term[1], self._only) if len(stars) == 1 else None
        if name in self._scope.outputs or self._args.get("exclude"):
            return None
        return name

    @cached_property
    def _values(self) -> dict[str, exp.Expr]:
        """The items that have a name of their own, which the engine did not have to change."""
        values: dict[str, exp.Expr] = {}
        for item in self._items:
            name = (given_name(item) or "").lower()
            field = self._output.by_name.get(name)
            if field and field is self._scope.outputs.get(name):
                values.setdefault(name, bare(item))
        return values

    @cached_property
    def _names(self) -> dict[_Term, str]:
        return {self._term(value): name for name, value in reversed(self._values.items())}


def _through(item: exp.Expr, name: str, source: Source) -> str | None:
    """What a column is called after a `*`, if it comes through unchanged."""
    qualified = isinstance(item, exp.Column) and item.table.lower() == source.name.lower()
    star = item.this if qualified else item
    if not isinstance(star, exp.Star) or star.args.get("ilike"):
        return None
    changed = [*(star.args.get("except_") or ()), *(star.args.get("replace") or ())]
    if name in {it.alias_or_name.lower() for it in changed}:
        return None
    renames: dict[str, str] = {
        it.this.name.lower(): it.alias.lower() for it in star.args.get("rename") or ()
    }
    if any(it in source.relation.by_name or it == name for it in renames.values()):
        return None
    return renames.get(name, name)


def _held_to_one(clause: exp.Expr | None) -> Iterator[exp.Expr]:
    """What a condition requires to be 1, or at most 1."""
    terms = [clause.this] if clause else []
    while terms:
        term = bare(terms.pop())
        if isinstance(term, exp.And):
            terms += [term.this, term.expression]
        elif isinstance(term, exp.EQ | exp.LTE) and _is_one(term.expression):
            yield bare(term.this)
        elif isinstance(term, exp.EQ) and _is_one(term.this):
            yield bare(term.expression)


def _is_one(node: exp.Expr) -> bool:
    return isinstance(node, exp.Literal) and node.name == "1"


def _outside(node: exp.Expr, *kinds: type) -> Iterator[exp.Expr]:
    return node.walk(prune=lambda it: isinstance(it, kinds))


def _whole(names: Iterable[str | None]) -> Key | None:
    """Part of a key is no key."""
    found = dict.fromkeys(names)
    return None if None in found else tuple(filter(None, found))
