"""The vars that a model is rendered with, and what can be made of one that has no value."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from lintage.platforms.dbt.jinja.facts import Facts
from lintage.platforms.dbt.jinja.guesses import Guesses, Unset
from lintage.platforms.dbt.jinja.inputs import Link
from lintage.platforms.dbt.jinja.limits import allow, deeper, doubt
from lintage.platforms.dbt.jinja.parents import Parents
from lintage.platforms.dbt.jinja.var import Var

_MARK = re.compile(r"__var_(\d+)__")
_TABLE_MARK = re.compile(r"(?i)\b(?:from|join)\s+__var_(\d+)__")


class ModelVars:
    """The vars of one model while its SQL is written."""

    def __init__(self, facts: Facts, guesses: Guesses, package: str, parents: Parents) -> None:
        self._facts = facts
        self._guesses = guesses
        self._package = package
        self._parents = parents
        self._unset: dict[str, int] = {}  # The number in each unset var's mark.
        self._lacked_any = False

    def var(self, render: Callable[[str], str]) -> Var:
        def text(value: str) -> str:
            if "{" not in value:
                return value
            with deeper():
                return render(value)

        return Var(self._has, partial(self._facts.var, self._package), text, self._guess)

    def resolve(self, sql: str) -> str:
        """Replace the marks of unset vars, and raise doubt if defaults left a parent unread."""
        parents = self._parents
        if self._unset:
            sql = self._replace_marks(sql)
        if self._lacked_any and not parents.vars_are_known and parents.unasked():
            doubt("without dbt_project.yml, the vars' defaults leave one of its parents unread")
        return sql

    def _has(self, name: str) -> bool:
        is_set = self._facts.has_var(self._package, name)
        self._lacked_any |= not is_set
        return is_set

    def _guess(self, name: str) -> Any:
        mark = f"__var_{self._unset.setdefault(name, len(self._unset))}__"
        return self._guesses.guess(f"var {name}", _reason(name), Unset(mark, _reason(name)))

    def _replace_marks(self, sql: str) -> str:
        """Put a parent in place of each var that is read as a table, and null for the rest.

        A table's mark stays where no parent fits it.
        """
        parents = self._parents
        by_number = {str(number): name for name, number in self._unset.items()}
        tables = {by_number[number] for number in _TABLE_MARK.findall(sql) if number in by_number}
        table_names = [name for name in self._unset if name in tables]
        unread = [
            link
            for link in parents.known
            if link not in parents.named or not parents.is_written_in(link, sql)
        ]
        matched = _match_parents(table_names, unread)
        for name in table_names:
            if name in matched:
                del self._guesses.made[f"var {name}"]  # Its value has been found.
            else:
                doubt(_reason(name))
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


def _reason(name: str) -> str:
    return f"the var '{name}' has no known value"
