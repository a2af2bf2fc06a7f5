"""dbt's `adapter`, answering from the parents what dbt would ask the warehouse."""

from collections.abc import Callable, Iterator
from typing import Any

from lintage.lineage.inputs import Parent
from lintage.platforms.dbt.jinja.inputs import Link
from lintage.platforms.dbt.jinja.limits import doubt, spend
from lintage.platforms.dbt.jinja.macros import BoundMacro
from lintage.platforms.dbt.jinja.parents import Parents
from lintage.platforms.dbt.jinja.relations import Column, Columns, Relation, Relations, quote


class _NoRows:
    """A query's result, or any part of one."""

    def __getitem__(self, key: object) -> "_NoRows":
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "_NoRows":
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __len__(self) -> int:
        return 0

    def __repr__(self) -> str:
        return "null"


class Adapter:
    def __init__(
        self,
        name: str,
        parents: Parents,
        own: Parent,
        dispatch: Callable[[str, str | None], BoundMacro],
    ) -> None:
        self._name, self._parents, self._own, self._dispatch = name, parents, own, dispatch
        self.Relation, self.Column = Relations(name), Columns(name)

    def __getitem__(self, name: str) -> _NoRows:
        """Jinja comes here for whatever is not defined below."""
        doubt(f"it asks the warehouse, through adapter.{name}")
        return _NoRows()

    def type(self) -> str:
        return self._name

    def quote(self, identifier: object) -> str:
        return quote(self._name, identifier)

    def dispatch(self, macro_name: str, macro_namespace: str | None = None) -> BoundMacro:
        return self._dispatch(macro_name, macro_namespace)

    def execute(self, *args: Any, **kwargs: Any) -> tuple[_NoRows, _NoRows]:
        doubt("it runs a query to write its SQL")
        return _NoRows(), _NoRows()

    def get_relation(self, database: Any, schema: Any, identifier: Any) -> Relation | None:
        if _is_at(self._own, database, schema, identifier):
            return None  # It is the full build that is rendered.
        link = self._find(database, schema, identifier)
        if link is None or not self._parents.known[link].complete:
            doubt(f"it asks the warehouse whether {identifier} exists")
        if link is None:
            return None
        relation = self._parents.relation(link)
        relation.type = "table"
        return relation

    def get_columns_in_relation(self, relation: Any) -> list[Column]:
        link = None
        if isinstance(relation, Relation):
            link = self._find(relation.database, relation.schema, relation.identifier)
        else:
            known = self._parents.known
            link = next((it for it in known if known[it].relation_name == relation), None)
        parent = self._parents.known[link] if link else None
        if not (parent and parent.complete):
            name = getattr(relation, "identifier", relation)
            doubt(f"it asks the warehouse for the columns of {name}")
        return [Column(self._name, *it) for it in parent.columns] if parent else []

    def _find(self, database: Any, schema: Any, identifier: Any) -> Link | None:
        known = self._parents.known
        spend(len(known) * 4)
        for link, parent in known.items():
            if _is_at(parent, database, schema, identifier):
                return link
        # A source's identifier is often set by the same var that the caller asks for.
        for link, parent in known.items():
            if link.source and link.name == identifier and parent.schema == schema:
                if self._parents.vars_are_known:
                    doubt(f"it asks the warehouse about {identifier}")
                return link
        return None


def _is_at(parent: Parent, *path: Any) -> bool:
    where = parent.database, parent.schema, parent.identifier
    return [str(it).lower() for it in where] == [str(it).lower() for it in path]
