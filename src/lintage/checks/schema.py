"""Comparing a dataset's columns with those that a check expects."""

from collections.abc import Iterator

from msgspec import Struct

from lintage.checks.definitions import ColumnCheck, SchemaCheck
from lintage.checks.verdict import Verdict, error, failed
from lintage.history.records import Columns
from lintage.lineage.types import compare_types

_CHANGES_NAMED = 20


class Engine(Struct, frozen=True):
    """How the engine that holds a table reads types and names."""

    dialect: str | None
    case_sensitive: bool = False

    def key(self, name: str) -> str:
        return name if self.case_sensitive else name.lower()


def judge_schema(check: SchemaCheck, found: Columns, adopted: Columns, engine: Engine) -> Verdict:
    """`adopted` are the columns that earlier passing runs of a STRICT check took on."""
    strict = check.allowance == "COLUMN_ADDITIONS_ALLOWED_STRICT"
    expected = check.columns | adopted if strict else check.columns
    if not expected and check.allowance == "COLUMN_ADDITIONS_ALLOWED":
        return error("It expects no column, so it could never fail. Accept it to capture them.")
    changes = list(_changes(check, expected, found, engine))
    if strict:
        changes += [f"Column '{name}' is of unknown type." for name in found if not found[name]]
    if changes:
        rest = len(changes) - _CHANGES_NAMED
        message = " ".join(changes[:_CHANGES_NAMED]) + (
            f" And {rest:,} more changes." if rest > 0 else ""
        )
        now = {engine.key(name): kind for name, kind in found.items()}
        changed = [
            name
            for name, kind in expected.items()
            if engine.key(name) not in now
            or any(
                _type_changes(name, kind, now[engine.key(name)], engine, check.allow_widening, True)
            )
        ]
        return Verdict(
            "failed",
            message,
            " ".join(changes),
            columns=found,
            changed=changed,
            dialect=engine.dialect,
        )

    known = set(map(engine.key, expected))
    added = {name: kind for name, kind in found.items() if engine.key(name) not in known}
    message = f"All {len(expected):,} expected columns are there."
    if added:
        message += f" {'Now also required' if strict else 'Also there'}: {', '.join(added)}."
    return Verdict("passed", message, adopted=adopted | added if strict else None)


def judge_column(check: ColumnCheck, name: str, kind: str | None, engine: Engine) -> Verdict:
    if changes := list(
        _type_changes(name, check.column_type, kind, engine, check.allow_widening, False)
    ):
        return failed(" ".join(changes))
    return Verdict("passed", f"Column '{name}' is there{f', as {kind}' if kind else ''}.")


def _changes(
    check: SchemaCheck, expected: Columns, found: Columns, engine: Engine
) -> Iterator[str]:
    if list(expected.items()) == list(found.items()):
        return
    exact = check.allowance.startswith("EXACT")
    was = {engine.key(name): name for name in expected}
    now = {engine.key(name): name for name in found}
    added = {at: name for at, (key, name) in enumerate(now.items()) if key not in was}

    for at, (key, name) in enumerate(was.items()):
        kind = expected[name]
        if key in now:
            yield from _type_changes(
                name, kind, found[now[key]], engine, check.allow_widening, not exact
            )
        elif at in added and not any(
            _type_changes(name, kind, found[added[at]], engine, False, False)
        ):
            yield f"Column '{name}' is missing: likely renamed to '{added.pop(at)}'."
        else:
            yield f"Column '{name}'{f' ({kind})' if kind else ''} is missing."
    if exact:
        yield from (f"Column '{name}' ({found[name]}) was added." for name in added.values())
    if check.allowance == "EXACT_MATCH_ORDERED_COLUMNS":
        before, after = [it for it in was if it in now], [it for it in now if it in was]
        if moved := [(old, new) for old, new in zip(before, after, strict=True) if old != new]:
            yield (
                f"The columns were reordered: '{now[moved[0][1]]}' now comes before "
                f"'{was[moved[0][0]]}'."
            )


def _type_changes(
    name: str, old: str | None, new: str | None, engine: Engine, widening: bool, additions: bool
) -> Iterator[str]:
    if not old:
        return
    if not new:
        yield f"Column '{name}' was {old}, and is now of unknown type."
        return
    for change in compare_types(old, new, engine.dialect):
        place = f"{name}{change.path}"
        if change.old is None:
            if not additions:
                yield f"Field '{place}' ({change.new}) was added."
        elif change.new is None:
            yield f"Field '{place}' ({change.old}) is missing."
        elif not (widening and change.direction == "widens"):
            effect = f", which {change.direction} it" if change.direction else ""
            yield f"Column '{place}' changed from {change.old} to {change.new}{effect}."
