"""What a value or a set of rows is, however its query is laid out and whatever it calls things.

Two terms with one digest give the same data from the same parents. Two with different digests
may still do so: anything that is not understood counts as depending on the whole statement.
"""

from collections.abc import Callable, Iterable
from hashlib import blake2b

from sqlglot import exp


class Term:
    """`what` is the step that makes it from its `parts`. `shown` is how a reader would know it."""

    __slots__ = ("digest", "parts", "shown")

    def __init__(
        self, what: object, parts: "Iterable[Term]" = (), shown: exp.Expr | str | None = None
    ) -> None:
        self.parts = tuple(parts)
        self.shown = shown
        digest = blake2b(ascii(what).encode(), digest_size=16)
        for part in self.parts:
            digest.update(part.digest)
        self.digest: bytes = digest.digest()


class OverRows(Term):
    """An aggregate or a window function, of the rows that there are where it is computed."""

    __slots__ = ()

    def __init__(self, value: Term, rows: Term) -> None:
        super().__init__("over", [value, rows])


_Resolve = Callable[[exp.Expr], Term | None]


class Terms:
    """The terms of one statement's nodes."""

    def __init__(self, statement: exp.Expr) -> None:
        # By the node's id. The node is held too, so that its id is not used again.
        self._known: dict[int, tuple[exp.Expr, Term]] = {}
        # Stands for whatever is not understood.
        self.whole = Term(_spelled(statement, lambda node: None)[0])

    def learn(self, node: exp.Expr, term: Term) -> None:
        self._known[id(node)] = node, term

    def known(self, node: exp.Expr) -> Term | None:
        found = self._known.get(id(node))
        return found[1] if found else None

    def of(self, node: exp.Expr, by_name: _Resolve, skip: tuple[str, ...] = ()) -> Term:
        """The term of an expression or a clause. `by_name` serves for an unresolved column."""

        def resolve(inner: exp.Expr) -> Term | None:
            if known := self.known(inner):
                return known
            if isinstance(inner, exp.Column):
                return by_name(inner)
            is_query = isinstance(inner, exp.Query) and not isinstance(inner, exp.Subquery)
            is_table = isinstance(inner, exp.Table) and not isinstance(inner.this, exp.Func)
            return self.whole if (is_query or is_table) and inner is not node else None

        if not skip and (known := resolve(node)):
            return known
        words, parts = _spelled(node, resolve, skip)
        return Term(words, parts, node)


def _spelled(
    root: exp.Expr, resolve: _Resolve, skip: tuple[str, ...] = ()
) -> tuple[list[object], list[Term]]:
    """A tree as a flat list of words, and the terms that stand in for its resolved nodes."""
    words: list[object] = []
    parts: list[Term] = []
    stack: list[object] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, list):
            words.append(len(node))
            stack += reversed(node)
        elif not isinstance(node, exp.Expr):
            words.append(str(node))
        elif node is not root and (term := resolve(node)):
            words.append(None)
            parts.append(term)
        elif isinstance(node, exp.Paren):
            stack.append(node.this)
        else:
            arguments = _arguments(node, skip if node is root else ())
            words.append((node.key, *arguments))
            stack += reversed(arguments.values())
    return words, parts


def _arguments(node: exp.Expr, skip: tuple[str, ...]) -> dict[str, object]:
    """A node's arguments, less whatever makes no difference to its meaning."""
    arguments = {
        key: value
        for key, value in sorted(node.args.items())
        if key not in skip and not (value is None or value is False or value == [])
    }
    is_name = isinstance(node, exp.Identifier) and isinstance(node.parent, _NAMED)
    if isinstance(node, exp.Anonymous | exp.Var) or (is_name and not node.args.get("quoted")):
        arguments["this"] = node.name.lower()
    elif isinstance(node, exp.Join) and node.kind in ("INNER", "OUTER"):
        del arguments["kind"]
    return arguments


# The letter case of these nodes' names cannot reach the data, as that of a struct's field can.
_NAMED = (exp.Column, exp.Table, exp.TableAlias)
