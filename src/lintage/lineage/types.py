"""Comparing column types by each engine's own meaning of them."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lintage.lineage.dialects import family_of
from lintage.lineage.scalars import scalar
from lintage.lineage.type_syntax import Syntax, parse

Direction = Literal["widens", "narrows"]
_CASE_SENSITIVE_FIELDS = {"snowflake", "clickhouse"}


class TypeChange(Struct, frozen=True):
    """One real difference. `path` leads into a nested type, as in `.address.city` or `[]`.

    `old` is None for a field that was added, and `new` for one that was removed.
    """

    path: str
    old: str | None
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
        old, new = _flattened(old), _flattened(new)
    if not (old.parts or new.parts):
        before, after = scalar(old, engine), scalar(new, engine)
        if before != after:
            direction = _direction(after.holds(before), before.holds(after))
            yield TypeChange(path, old.text, new.text, direction)
    elif old.name != new.name or not (old.parts and new.parts):
        yield TypeChange(path, old.text, new.text)
    else:
        yield from _inner_changes(old, new, path, engine)


def _inner_changes(old: Syntax, new: Syntax, path: str, engine: str) -> Iterator[TypeChange]:
    before, after = _by_name(old, engine), _by_name(new, engine)
    if old.arguments != new.arguments:
        # An array of no fixed length holds one of any length.
        yield TypeChange(path, old.text, new.text, _direction(not new.arguments, not old.arguments))
    if [key for key in before if key in after] != [key for key in after if key in before]:
        yield TypeChange(path, old.text, new.text)
    for key, (step, part) in before.items():
        if key in after:
            yield from _changes(part, after[key][1], path + step, engine)
        else:
            yield TypeChange(path + step, part.text, None, "narrows")
    for key, (step, part) in after.items():
        if key not in before:
            yield TypeChange(path + step, None, part.text, "widens")


def _by_name(syntax: Syntax, engine: str) -> dict[str, tuple[str, Syntax]]:
    parts: dict[str, tuple[str, Syntax]] = {}
    for step, part in syntax.parts:
        key = step if engine in _CASE_SENSITIVE_FIELDS else step.lower()
        while key in parts:  # Some engines let a struct repeat a name.
            key += "\0"
        parts[key] = (step, part)
    return parts


def _flattened(syntax: Syntax) -> Syntax:
    """PostgreSQL ignores an array's length and dimensions, and also calls `int4[]` `_int4`."""
    element = syntax
    while element.name == "array" and element.parts:
        element = element.parts[0][1]
    if re.match(r"_[a-z]", syntax.name):
        element = parse(syntax.text[1:])
    return syntax if element is syntax else Syntax(syntax.text, "array", parts=(("[]", element),))


def _direction(new_holds_old: bool, old_holds_new: bool) -> Direction | None:
    if new_holds_old == old_holds_new:
        return None
    return "widens" if new_holds_old else "narrows"
