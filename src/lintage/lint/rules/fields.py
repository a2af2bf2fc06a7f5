"""A team's own conventions, with no Python: a requirement on any field."""

import re
from collections.abc import Iterator, Sized
from typing import Any

from msgspec import Struct

from lintage.errors import BadSetting
from lintage.lint import NOT_APPLICABLE, Outcome, Regex, RuleViolation, rule
from lintage.model import Dataset, Model, Project, Subject
from lintage.model.fields import Holder, all_columns, read_field, text_of

Values = tuple[str | int | float | bool, ...]

_COLUMNS = "columns."
_LONGEST_SHOWN = 60
_REQUIREMENTS = (
    "present one_of none_of matches does_not_match at_least at_most "
    "contains contains_any contains_one"
)
_NUMBER = r"-?\d+(\.\d+)?"


class _Problem(Struct):
    """One way in which a value fails the requirement."""

    text: str
    # The item that tells this finding from the others.
    key: str | None = None


@rule(opt_in=True, kinds=[Model], requires=["field", _REQUIREMENTS])
def meet_requirement(
    subject: Subject | Project,
    field: str = "",
    present: bool | None = None,
    one_of: Values = (),
    none_of: Values = (),
    matches: Regex = "",
    does_not_match: Regex = "",
    at_least: float | None = None,
    at_most: float | None = None,
    contains: Values = (),
    contains_any: Values = (),
    contains_one: Values = (),
    optional: bool = False,
    columns: Regex = "",
    declared_only: bool = False,
    message: str = "",
) -> Outcome:
    """A field meets the team's requirement.

    A table of any name that has a `field` is this rule. The field is a dotted path, such as
    `meta.tier` or `config.grants`. One that starts with `columns.` is judged on each column, or on
    those whose name matches `columns`; `declared_only` leaves out the catalog's.
    A field that is not set fails, unless it is `optional`.
    """
    holders: list[tuple[str | None, Holder]] = [(None, subject)]
    path = field
    if field.startswith(_COLUMNS):
        listed = all_columns(subject, declared_only) if isinstance(subject, Dataset) else []
        holders = [(column.name, column) for column in listed if re.search(columns, column.name)]
        path = field.removeprefix(_COLUMNS)
    elif columns:
        raise BadSetting(f"`columns` goes with a column's field, such as '{_COLUMNS}{field}'.")

    needs_value = present or one_of or matches or at_least is not None or at_most is not None
    findings = []
    judged = False
    for column_name, holder in holders:
        value = read_field(holder, path)
        unset = value is None or (isinstance(value, str) and not value.strip())
        if unset and optional:
            continue
        judged = True
        problems = []
        if present is False:
            if not unset and not _is_empty(value):
                problems.append(_Problem("is set, and should not be"))
        elif (unset and needs_value) or (present and _is_empty(value)):
            problems.append(_Problem("is not set"))
        else:
            items = [] if unset else _items(value)
            problems += _disallowed(value, items, one_of, none_of, matches, does_not_match)
            # Text is searched for parts of it, and anything else for whole items.
            searched = value if isinstance(value, str) else items
            problems += _lacking(searched, contains, contains_any, contains_one)
            problems += _out_of_bounds(value, at_least, at_most)
        for problem in problems:
            where = f"Column '{column_name}': {path}" if column_name else path
            text = f"{where} {problem.text}. {message}".strip()
            findings.append(RuleViolation(text, column_name, problem.key))
    return findings if judged else NOT_APPLICABLE


def _is_empty(value: Any) -> bool:
    return not value and not isinstance(value, int | float)


def _items(value: Any) -> list[str]:
    """The distinct items of a value, as text. A mapping's items are its keys that have a value."""
    if isinstance(value, dict):
        value = [key for key, entry in value.items() if entry not in (None, "")]
    elif not isinstance(value, list | tuple):
        value = [value]
    return list(dict.fromkeys(map(text_of, value)))


def _disallowed(
    value: Any, items: list[str], one_of: Values, none_of: Values, matches: str, does_not_match: str
) -> Iterator[_Problem]:
    for item in items:
        if one_of and item not in map(text_of, one_of):
            reason = f"is not one of {_listed(one_of)}"
        elif item in map(text_of, none_of):
            reason = "is not allowed"
        elif matches and not re.search(matches, item):
            reason = f"does not match {matches}"
        elif does_not_match and re.search(does_not_match, item):
            reason = f"matches {does_not_match}"
        else:
            continue
        shown = item if len(item) <= _LONGEST_SHOWN else f"{item[:_LONGEST_SHOWN]}..."
        if isinstance(value, list | tuple | dict):
            yield _Problem(f"has {shown!r}, which {reason}", key=item)
        else:
            yield _Problem(f"is {shown!r}, which {reason}")


def _lacking(
    searched: list[str] | str, contains: Values, contains_any: Values, contains_one: Values
) -> Iterator[_Problem]:
    for text in map(text_of, contains):
        if text not in searched:
            yield _Problem(f"lacks '{text}'", key=text)
    if contains_any and not any(text_of(wanted) in searched for wanted in contains_any):
        yield _Problem(f"has none of {_listed(contains_any)}")
    if contains_one:
        count = sum(text_of(wanted) in searched for wanted in contains_one)
        if count != 1:
            yield _Problem(f"has {count} of {_listed(contains_one)}, and should have one")


def _out_of_bounds(value: Any, at_least: float | None, at_most: float | None) -> Iterator[_Problem]:
    """Compare a value's size with the limits.

    A number is its own size, even in quotes. Text counts its characters, and a list its items.
    """
    if at_least is None and at_most is None:
        return
    size: float
    if isinstance(value, Sized) and not re.fullmatch(_NUMBER, str(value).strip()):
        size = len(value.strip() if isinstance(value, str) else value)
        unit = "character" if isinstance(value, str) else "item"
        found = f"has 1 {unit}" if size == 1 else f"has {size} {unit}s"
    elif isinstance(value, int | float | str) and not isinstance(value, bool):
        size = float(value)
        found = f"is {value}"
    else:
        yield _Problem("is not a number")
        return
    if at_least is not None and size < at_least:
        yield _Problem(f"{found}, under the minimum of {at_least:g}")
    if at_most is not None and size > at_most:
        yield _Problem(f"{found}, over the limit of {at_most:g}")


def _listed(values: Values) -> str:
    return ", ".join(map(text_of, values))
