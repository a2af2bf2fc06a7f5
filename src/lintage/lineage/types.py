"""Comparing column types by each engine's own meaning of them."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lintage.lineage.dialects import family_of
from lintage.lineage.scalars import scalar
from lintage.lineage.type_syntax import Part, Syntax, parse

Direction = Literal["widens", "narrows"]
_CASE_SENSITIVE_FIELDS = {"snowflake", "clickhouse"}


class TypeChange(Struct, frozen=True):
    """One real difference between two types."""

    # Where it is in a nested type, as in `.address.city` or `[]`.
    path: str
    # None for a field that was added.
    old: str | None
    # None for a field that was removed.
    new: str | None
    # None where neither type holds every value of the other.
    direction: Direction | None = None


def compare_types(old: str, new: str, dialect: str | None) -> list[TypeChange]:
    """The differences between two types; none if they are synonyms.

    `dialect` is sqlglot's name for an engine, or dbt's. Any other gets the usual meanings.
    """
    if old == new:
        return []
    return list(_changes(parse(old), parse(new), "", family_of(dialect)))


def _changes(old: Syntax, new: Syntax, path: str, engine: str) -> Iterator[TypeChange]:
    if engine == "postgres":
        old = _as_postgres_sees_it(old)
        new = _as_postgres_sees_it(new)
    if not (old.parts or new.parts):
        before = scalar(old, engine)
        after = scalar(new, engine)
        if before != after:
            direction = _direction(after.holds(before), before.holds(after))
            yield TypeChange(path, old.text, new.text, direction)
    elif old.name != new.name or not (old.parts and new.parts):
        yield TypeChange(path, old.text, new.text)
    else:
        yield from _inner_changes(old, new, path, engine)


def _inner_changes(old: Syntax, new: Syntax, path: str, engine: str) -> Iterator[TypeChange]:
    before = _parts_by_name(old, engine)
    after = _parts_by_name(new, engine)
    if old.arguments != new.arguments:
        # An array of no fixed length holds one of any length.
        yield TypeChange(path, old.text, new.text, _direction(not new.arguments, not old.arguments))
    old_order = [key for key in before if key in after]
    new_order = [key for key in after if key in before]
    if old_order != new_order:
        yield TypeChange(path, old.text, new.text)
    for key, part in before.items():
        if key in after:
            yield from _changes(part.type, after[key].type, path + part.step, engine)
        else:
            yield TypeChange(path + part.step, part.type.text, None, "narrows")
    for key, part in after.items():
        if key not in before:
            yield TypeChange(path + part.step, None, part.type.text, "widens")


def _parts_by_name(syntax: Syntax, engine: str) -> dict[str, Part]:
    parts: dict[str, Part] = {}
    for part in syntax.parts:
        key = part.step if engine in _CASE_SENSITIVE_FIELDS else part.step.lower()
        while key in parts:  # Some engines let a struct repeat a name.
            key += "\0"
        parts[key] = part
    return parts


def _as_postgres_sees_it(syntax: Syntax) -> Syntax:
    """Drop an array's length and dimensions, which PostgreSQL ignores."""
    element = syntax
    while element.name == "array" and element.parts:
        element = element.parts[0].type
    if re.match(r"_[a-z]", syntax.name):  # It also calls `int4[]` `_int4`.
        element = parse(syntax.text[1:])
    if element is syntax:
        return syntax
    return Syntax(syntax.text, "array", parts=(Part("[]", element),))


def _direction(new_holds_old: bool, old_holds_new: bool) -> Direction | None:
    if new_holds_old == old_holds_new:
        return None
    return "widens" if new_holds_old else "narrows"
