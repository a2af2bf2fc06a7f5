"""A team's own conventions, with no Python: a requirement on any field."""

import re
from collections.abc import Iterator, Sized
from typing import Any

from lintage.errors import BadSetting
from lintage.lint import NOT_APPLICABLE, Outcome, Regex, RuleViolation, rule
from lintage.model import Dataset, Model, Project, Subject
from lintage.model.fields import Holder, all_columns, read_field, text_of

Values = tuple[str | int | float | bool, ...]
# What is wrong, and the value that tells this finding from the others.
_Problem = tuple[str, str | None]

_COLUMNS = "columns."
_LONGEST_SHOWN = 60
_REQUIREMENTS = (
    "present one_of none_of matches does_not_match at_least at_most "
    "contains contains_any contains_one"
)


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
        holders = [(it.name, it) for it in listed if re.search(columns, it.name)]
        path = field.removeprefix(_COLUMNS)
    elif columns:
        raise BadSetting(f"`columns` goes with a column's field, such as '{_COLUMNS}{field}'.")

    findings, judged = [], False
    for column, holder in holders:
        value = read_field(holder, path)
        unset = value is None or (isinstance(value, str) and not value.strip())
        if unset and optional:
            continue
        judged, problems = True, list[_Problem]()
        if present is False:
            problems += [("is set, and should not be", None)] * (not unset and not _is_empty(value))
        elif (present and (unset or _is_empty(value))) or (
            unset and (one_of or matches or at_least is not None or at_most is not None)
        ):
            problems += [("is not set", None)]
        else:
            items = [] if unset else _items(value)
            many = isinstance(value, list | tuple | dict)
            for problem, item in _outside(items, one_of, none_of, matches, does_not_match):
                problems.append((f"{'has' if many else 'is'} {problem}", item if many else None))
            problems += _lacking(
                value if isinstance(value, str) else items, contains, contains_any, contains_one
            )
            problems += _out_of_bounds(value, at_least, at_most)
        for problem, key in problems:
            where = f"Column '{column}': {path}" if column else path
            findings.append(RuleViolation(f"{where} {problem}. {message}".strip(), column, key))
    return findings if judged else NOT_APPLICABLE


def _is_empty(value: Any) -> bool:
    return not value and not isinstance(value, int | float)


def _items(value: Any) -> list[str]:
    """A mapping's items are its keys that have a value."""
    if isinstance(value, dict):
        value = [key for key, it in value.items() if it not in (None, "")]
    return list(dict.fromkeys(map(text_of, value if isinstance(value, list | tuple) else [value])))


def _outside(
    items: list[str], one_of: Values, none_of: Values, matches: str, does_not_match: str
) -> Iterator[_Problem]:
    for item in items:
        shown = repr(item if len(item) <= _LONGEST_SHOWN else f"{item[:_LONGEST_SHOWN]}...")
        if one_of and item not in map(text_of, one_of):
            yield f"{shown}, which is not one of {_listed(one_of)}", item
        elif item in map(text_of, none_of):
            yield f"{shown}, which is not allowed", item
        elif matches and not re.search(matches, item):
            yield f"{shown}, which does not match {matches}", item
        elif does_not_match and re.search(does_not_match, item):
            yield f"{shown}, which matches {does_not_match}", item


def _lacking(items: list[str] | str, each: Values, some: Values, one: Values) -> Iterator[_Problem]:
    for wanted in map(text_of, each):
        if wanted not in items:
            yield f"lacks '{wanted}'", wanted
    if some and not any(text_of(it) in items for it in some):
        yield f"has none of {_listed(some)}", None
    if one and (count := sum(text_of(it) in items for it in one)) != 1:
        yield f"has {count} of {_listed(one)}, and should have one", None


def _out_of_bounds(value: Any, least: float | None, most: float | None) -> Iterator[_Problem]:
    """A number is its own size, even in quotes.

    Text counts its characters, and a list its items.
    """
    if least is None and most is None:
        return
    if re.fullmatch(r"-?\d+(\.\d+)?", str(value).strip()) or not isinstance(value, Sized):
        if isinstance(value, bool) or not isinstance(value, int | float | str):
            yield "is not a number", None
            return
        size, said = float(value), f"is {value}"
    else:
        size = len(value.strip() if isinstance(value, str) else value)
        said = f"has {size} {'character' if isinstance(value, str) else 'item'}{'s' * (size != 1)}"
    if least is not None and size < least:
        yield f"{said}, under the minimum of {least:g}", None
    if most is not None and size > most:
        yield f"{said}, over the limit of {most:g}", None


def _listed(values: Values) -> str:
    return ", ".join(map(text_of, values))
