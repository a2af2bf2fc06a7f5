"""`var`, and what can be made of a var whose value is not known."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

from lintage.platforms.dbt.jinja.inputs import Library, Link
from lintage.platforms.dbt.jinja.limits import allow, deeper, doubt, weighed
from lintage.platforms.dbt.jinja.parents import Parents

_REQUIRED: Any = object()
_MARK = re.compile(r"__var_(\d+)__")
_TABLE_MARK = re.compile(r"(?i)\b(?:from|join)\s+__var_(\d+)__")


class Unset:
    """A var with no value and no default.

    It prints as a mark, which is replaced once the whole query shows what it stands for. Used in
    any other way, it is empty and raises doubt.
    """

    def __init__(self, name: str, number: int) -> None:
        self._name = name
        self._mark = f"__var_{number}__"

    def __repr__(self) -> str:
        return self._mark

    def __len__(self) -> int:
        _doubt_var(self._name)
        return 0

    def __iter__(self) -> Iterator[Any]:
        _doubt_var(self._name)
        return iter([])

    def __eq__(self, other: object) -> bool:
        _doubt_var(self._name)
        return False

    def __hash__(self) -> int:
        _doubt_var(self._name)
        return 0


class Var:
    """dbt's `var`."""

    def __init__(self, library: Library, package: str, render: Callable[[str], str]) -> None:
        self._render = render
        self._values = library.variables.seen_by(package)
        self._copies: dict[str, Any] = {}  # A template may change a value that others share.
        self._unset: dict[str, int] = {}  # The number in each unset var's mark.
        self._used_default = False

    def __call__(self, var_name: str, default: Any = _REQUIRED) -> Any:
        if var_name not in self._values:
            if default is _REQUIRED:
                return Unset(var_name, self._unset.setdefault(var_name, len(self._unset)))
            self._used_default = True
            return default
        value = self._values[var_name]
        if isinstance(value, str) and "{" in value:
            with deeper():
                return self._render(value)
        if var_name not in self._copies:
            self._copies[var_name] = deepcopy(weighed(value))
        return self._copies[var_name]

    def has_var(self, var_name: str) -> bool:
        return var_name in self._values


def resolve_unknown_vars(var: Var, sql: str, parents: Parents) -> str:
    """Replace the marks of unset vars, and raise doubt if defaults left a parent unread.

    This is not a method of `Var`, since templates can call those.
    """
    if var._unset:
        sql = _replace_marks(list(var._unset), sql, parents)
    if var._used_default and not parents.vars_are_known and parents.known.keys() - parents.named:
        doubt("without dbt_project.yml, the vars' defaults leave one of its parents unread")
    return sql


def _replace_marks(names: list[str], sql: str, parents: Parents) -> str:
    """Put a parent in place of each var that is read as a table, and null in place of the rest.

    A table's mark stays where no parent fits it.
    """
    by_number = {str(number): name for number, name in enumerate(names)}
    tables = {by_number[number] for number in _TABLE_MARK.findall(sql) if number in by_number}
    unread = [
        link
        for link in parents.known
        if link not in parents.named or str(parents.relation(link)) not in sql
    ]
    matched = _match_parents([name for name in names if name in tables], unread)
    for name in names:
        if name not in matched:
            _doubt_var(name)
    relations = {name: str(parents.relation(link)) for name, link in matched.items()}

    def replacement(mark: re.Match[str]) -> str:
        name = by_number.get(mark[1])
        if name is None:
            return mark[0]
        if name in tables:
            return relations.get(name, mark[0])
        return "null"

    allow(sql.count("__var_") * max(map(len, relations.values()), default=0))
    return _MARK.sub(replacement, sql)


def _match_parents(names: list[str], unread: list[Link]) -> dict[str, Link]:
    """The parent that each var stands for: the only one with its name, or the only one left."""
    matched: dict[str, Link] = {}
    for name in sorted(names, key=len, reverse=True):
        alike = [
            link for link in unread if link not in matched.values() and _alike(name, link.name)
        ]
        if len(alike) == 1:
            matched[name] = alike[0]
    links_left = [link for link in unread if link not in matched.values()]
    names_left = [name for name in names if name not in matched]
    if len(links_left) == 1 and len(names_left) == 1:
        matched[names_left[0]] = links_left[0]
    return matched


def _alike(name: str, table: str) -> bool:
    """Whether a var is named after a table, as `order` and `raw_order` are after `shop__order`."""
    unprefixed = table.rpartition("__")[2]
    return f"_{name}".endswith(f"_{unprefixed}") or table.endswith(f"__{name}")


def _doubt_var(name: str) -> None:
    doubt(f"the var '{name}' has no known value")
