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
    """It prints as a mark, to be replaced once the whole query shows what it stands for."""

    def __init__(self, name: str, number: int) -> None:
        self._name, self._mark = name, f"__var_{number}__"

    def __repr__(self) -> str:
        return self._mark

    def __len__(self) -> int:
        _doubt_var(self._name)
        return 0

    def __iter__(self) -> Iterator[Any]:
        return iter([None] * len(self))

    def __eq__(self, other: object) -> bool:
        return bool(self)

    def __hash__(self) -> int:
        return len(self)


class Var:
    def __init__(self, library: Library, package: str, render: Callable[[str], str]) -> None:
        self._render = render
        variables = library.variables
        self._values: dict[str, Any] = {}
        for stated in (variables.packages.get(package, {}), variables.project or {}):
            scoped = stated.get(package)
            self._values |= stated | (scoped if isinstance(scoped, dict) else {})
        self._copies: dict[str, Any] = {}
        self._unset: dict[str, int] = {}
        self._assumed = False

    def __call__(self, var_name: str, default: Any = _REQUIRED) -> Any:
        if var_name not in self._values:
            if default is _REQUIRED:
                return Unset(var_name, self._unset.setdefault(var_name, len(self._unset)))
            self._assumed = True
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


def settle(var: Var, sql: str, parents: Parents) -> str:
    """Replace the marks of unset vars, and hold the defaults that were used to the parents.

    This is no method, since templates can call those.
    """
    if var._unset:
        sql = _fill(list(var._unset), sql, parents)
    if var._assumed and not parents.vars_are_known and parents.known.keys() - parents.named:
        doubt("without dbt_project.yml, the vars' defaults leave one of its parents unread")
    return sql


def _fill(names: list[str], sql: str, parents: Parents) -> str:
    by_number = {str(number): name for number, name in enumerate(names)}
    tables = {by_number[it] for it in _TABLE_MARK.findall(sql) if it in by_number}
    named = set(parents.named)
    spare = [it for it in parents.known if it not in named or str(parents.relation(it)) not in sql]
    found = _pair([name for name in names if name in tables], spare)
    for name in names:
        if name not in found:
            _doubt_var(name)
    texts = {name: str(parents.relation(link)) for name, link in found.items()}

    def text(mark: re.Match[str]) -> str:
        name = by_number.get(mark[1])
        return mark[0] if name is None else texts.get(name, mark[0] if name in tables else "null")

    allow(sql.count("__var_") * max(map(len, texts.values()), default=0))
    return _MARK.sub(text, sql)


def _pair(names: list[str], spare: list[Link]) -> dict[str, Link]:
    """A var stands for the only parent that shares its name, or else for the only one left."""
    found: dict[str, Link] = {}
    for name in sorted(names, key=len, reverse=True):
        alike = [it for it in spare if it not in found.values() and _alike(name, it.name)]
        if len(alike) == 1:
            found[name] = alike[0]
    rest = [it for it in spare if it not in found.values()]
    if len(rest) == 1 and len(left := [it for it in names if it not in found]) == 1:
        found[left[0]] = rest[0]
    return found


def _alike(name: str, table: str) -> bool:
    return f"_{name}".endswith("_" + table.rpartition("__")[2]) or table.endswith(f"__{name}")


def _doubt_var(name: str) -> None:
    doubt(f"the var '{name}' has no known value")
